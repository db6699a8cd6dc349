use tas_runtime::tas;

tas! {
    environment E(n) { processes n; }
    automaton Line in E { initial I; locations W, D; rule I => W; rule W => D; }
    replacement Short for Line { remove W; rule I => D; }
    replacement Long for Short { locations W; rule I => W; }
    automaton Host in E {
        initial A;
        locations B, C;
        module first: Line { I: A, D: B }
        module second: Line { I: first.W, D: C }
    }
    automaton Alone in E { initial A; locations B; module only: Line { I: A, D: B } }

    automaton Gone = Host with first: Short, second: Short;
    automaton Back = Alone with only: Short, only: Long;
}

fn main() {}
