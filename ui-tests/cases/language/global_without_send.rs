use tas_runtime::tas;

tas! {
    environment E(n, t) { processes n; }

    automaton A in E {
        initial Start;
        locations Done;
        global each silent(1..) { recv Start => Done; }
        global each twice(1..) { send Start => Done | Done; }
        global each again(1..) { send Start => Done; recv Start => Done; recv Start => Done; }
    }
}

fn main() {}
