//! Every family against the per-node invariant and against global search, on random processes.

use std::collections::BTreeSet;
use std::rc::Rc;

use itertools::Itertools;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};
use tas_runtime::network::petgraph::Graph;
use tas_runtime::network::{Invariant, Network, Property};
use tas_runtime::{Error, Unknown, Verdict};

use crate::oracle::{End, Global, Local, Machine, Net};
use crate::programs::{
    Built, Handed, Order, Pattern, Plain, Program, fits, orders, pattern, program,
};

/// `PROPTEST_CASES` asks for a longer run.
pub fn config(cases: u32) -> Config {
    let cases =
        if std::env::var_os("PROPTEST_CASES").is_some() { Config::default().cases } else { cases };
    let (rng_seed, max_global_rejects) = (RngSeed::Fixed(5), u32::MAX);
    Config { cases, rng_seed, max_global_rejects, failure_persistence: None, ..Config::default() }
}

/// A network under test.
struct Subject {
    property: Property,
    /// Each orbit, or nothing if the network has no initial state.
    invariant: Option<Invariant>,
}

impl Subject {
    fn new(network: &Network, processes: &[&Built], bad: &Pattern) -> Self {
        let forbid = |earlier, it: &&Built| Some((it.forbid)(network, earlier, bad.clone()));
        let property = processes.iter().fold(None, forbid).unwrap().search(5000);
        let invariant = match network.invariant() {
            Err(Error::Vacuous(_)) => None,
            other => Some(other.unwrap()),
        };
        // About half of the cases, picked by what they are, take the fallbacks.
        let states = invariant.iter().flat_map(Invariant::sizes).sum::<usize>();
        let property = if states % 2 == 1 { property.tiny_tuning() } else { property };
        Self { property, invariant }
    }

    fn orbit(&self, index: usize, built: &Built) -> Option<BTreeSet<Local>> {
        let orbit = &self.invariant.as_ref()?.orbits()[index];
        Some(orbit.states().map(|it| (built.read)(&it)).collect())
    }

    /// Compares the search of one instance, and returns its number of nodes and its truth.
    fn instance<const N: usize>(
        &self,
        size: [usize; N],
        net: &Net,
        in_invariant: impl Fn(usize, &Local) -> bool,
    ) -> (usize, Global) {
        let expected = net.search(in_invariant);
        if expected != Global::TooLarge {
            let found = match self.property.check_instance(size) {
                Ok(Verdict::Holds(_)) => Global::Safe,
                Ok(Verdict::Violated(trace)) => Global::Bad(trace.steps().len()),
                Err(Error::Vacuous(_)) => Global::NoInitialState,
                other => panic!("{other:?}"),
            };
            assert_eq!(found, expected, "at size {size:?}");
        }
        (net.nodes.len(), expected)
    }

    /// Compares the verdict with the truth of some instances, smallest first.
    fn conclude(&self, invariant_is_bad: bool, instances: &[(usize, Global)]) {
        let is_bad = |it: &&(usize, Global)| matches!(it.1, Global::Bad(_));
        match self.property.check_compositional() {
            Ok(Verdict::Holds(_)) => {
                assert!(!invariant_is_bad && !instances.iter().any(|it| is_bad(&it)));
                // The invariant of a star may be put off for views, but its proof is never lost.
                assert!(self.property.clone().search(0).check().unwrap().holds());
            }
            Ok(Verdict::Violated(trace)) => {
                let found = (trace.instance().nodes().len(), Global::Bad(trace.steps().len()));
                assert!(invariant_is_bad);
                assert!(
                    instances.iter().filter(is_bad).all(|it| it.0 >= found.0),
                    "not the smallest"
                );
                let mut same = instances.iter().filter(|it| it.0 == found.0);
                assert!(same.all(|it| *it == found || it.1 == Global::TooLarge));
            }
            Ok(verdict @ Verdict::Unknown(Unknown::NoCompositionalProof(_))) => {
                let why = verdict.expect_unproved();
                assert!(invariant_is_bad);
                assert_eq!(Some(why.invariant()), self.invariant.as_ref());
                let cut_short = why.to_string().contains("stopped short");
                assert!(cut_short || !instances.iter().any(|it| is_bad(&it)));
            }
            Err(Error::Vacuous(_)) => {
                assert!(
                    instances
                        .iter()
                        .all(|it| matches!(it.1, Global::NoInitialState | Global::TooLarge))
                );
            }
            other => panic!("{other:?}"),
        }
    }
}

pub fn torus(machine: &Machine, sides: &[usize], mirrored: bool) -> Net {
    let points = sides.iter().map(|side| 0..*side).multi_cartesian_product().collect_vec();
    let edge = |((node, point), axis): ((usize, &Vec<usize>), usize)| {
        let mut next = point.clone();
        next[axis] = (next[axis] + 1) % sides[axis];
        let next = points.iter().position(|it| *it == next).unwrap();
        vec![(node, 2 + 2 * axis, false), (next, 1 + 2 * axis, mirrored)]
    };
    let edges = points.iter().enumerate().cartesian_product(0..sides.len()).map(edge).collect();
    Net { nodes: vec![machine.clone(); points.len()], edges }
}

fn cycles(machine: &Machine, mirrored: bool) -> Net {
    let mut edges = Vec::new();
    for (x, y) in (0..8).cartesian_product(0..3) {
        edges.push(vec![(3 * x + y, 2, false), (3 * x + (y + 1) % 3, 1, mirrored)]);
        if x < x ^ 1 << y {
            edges.push(vec![(3 * x + y, 3, false), (3 * (x ^ 1 << y) + y, 3, mirrored)]);
        }
    }
    Net { nodes: vec![machine.clone(); 24], edges }
}

/// The invariant that all nodes of `net` share, which must be the subject's.
fn uniform(subject: &Subject, built: &Built, net: &Net) -> BTreeSet<Local> {
    let expected = net.invariant().into_iter().all_equal_value().unwrap();
    assert!(subject.orbit(0, built).is_none_or(|found| found == expected));
    expected
}

/// Compares a controller and users that the oracle runs as `net(users)`.
fn control_and_users(
    subject: &Subject,
    built: &[&Built],
    bad: &Pattern,
    net: impl Fn(usize) -> Net,
) {
    let expected = net(2).invariant();
    for (index, built) in built.iter().enumerate() {
        assert!(subject.orbit(index, built).is_none_or(|found| found == expected[index]));
    }
    let contains = |node: usize, local: &Local| expected[node.min(built.len() - 1)].contains(local);
    let instances = [1, 2, 3].map(|users| subject.instance([users], &net(users), contains));
    subject.conclude(expected.iter().flatten().any(|it| fits(bad, it)), &instances);
}

/// A controller's local state as its internal state and which values are on its spokes.
fn abstracted(local: &Local) -> Local {
    [local[0]].into_iter().chain((0..3).map(|value| local[1..].contains(&value).into())).collect()
}

fn star(orders: &[Order], user: &Program, users: usize, mirrored: bool, bad: &Pattern) -> Net {
    let (orders, pattern) = (orders.to_vec(), bad.clone());
    let steps = move |local: &Local| {
        let enabled = orders.iter().filter(|order| {
            let mut passes = local[1..].iter().map(|value| order.passes[usize::from(*value)]);
            order.from == local[0]
                && if order.all { passes.all(|it| it) } else { passes.any(|it| it) }
        });
        let spokes = |order: &Order| order.write.map_or(local[1..].to_vec(), |it| vec![it; users]);
        enabled.map(|order| (None, [vec![order.to], spokes(order)].concat())).collect()
    };
    let values = user.initial.iter().map(|it| crate::oracle::view(it[1], mirrored)).unique();
    let spokes = vec![values.collect_vec(); users].into_iter().multi_cartesian_product();
    let control = Machine {
        initial: spokes.map(|spokes| [vec![0], spokes].concat()).collect(),
        steps: Rc::new(steps),
        is_bad: Rc::new(move |local| fits(&pattern, &abstracted(local))),
    };
    let edges = (1..=users).map(|user| vec![(0, user, false), (user, 1, mirrored)]).collect();
    Net { nodes: [vec![control], vec![user.machine(bad); users]].concat(), edges }
}

/// Joins each port to one or two ports of other nodes, as `picks` says, if that is possible.
fn wire(ports: &[usize], picks: &[(Index, bool)], mirrored: bool) -> Option<Vec<Vec<End>>> {
    let sockets = |(node, count): (usize, &usize)| (1..=*count).map(move |port| (node, port));
    let mut open = ports.iter().enumerate().flat_map(sockets).collect_vec();
    let (mut edges, mut picks) = (Vec::<Vec<End>>::new(), picks.iter().cycle());
    while let Some((node, port)) = open.pop() {
        let (pick, extends) = picks.next()?;
        let partners = open.iter().positions(|it| it.0 != node).collect_vec();
        let existing =
            edges.iter().positions(|it| it.iter().all(|end| end.0 != node)).collect_vec();
        if !existing.is_empty() && (*extends || partners.is_empty()) {
            edges[*pick.get(&existing)].push((node, port, mirrored));
        } else {
            let other = open.remove(*partners.get(pick.index(partners.len().max(1)))?);
            edges.push(vec![(node, port, false), (other.0, other.1, mirrored)]);
        }
    }
    Some(edges)
}

fn any_shape(shapes: &'static [(usize, usize)]) -> impl Strategy<Value = Program> {
    select(shapes).prop_flat_map(|(writable, read_only)| program(writable, read_only))
}

proptest! {
    #![proptest_config(config(300))]

    #[test]
    fn rings(program in any_shape(&[(2, 0), (1, 1)]), mirrored: bool, bad in pattern(0.8)) {
        let (built, machine) = (program.build(mirrored), program.machine(&bad));
        let network = Network::ring(built.process.clone(), built.ports[0], built.ports[1]);
        let subject = Subject::new(&network, &[&built], &bad);
        let expected = uniform(&subject, &built, &torus(&machine, &[3], mirrored));
        let instances = [2, 3, 4].map(|nodes| {
            subject.instance([nodes], &torus(&machine, &[nodes], mirrored), |_, it| expected.contains(it))
        });
        subject.conclude(expected.iter().any(|it| fits(&bad, it)), &instances);
    }

    #[test]
    fn synchronised(control in prop::option::of(program(0, 0)), user in program(0, 0), bad in 1..3u8) {
        let (bad, users) = (vec![Some(bad)], user.build(false));
        let built = control.as_ref().map(|it| it.build(false));
        let network = Network::synchronised(built.clone().map(|it| it.process), users.process.clone());
        let built = built.iter().chain([&users]).collect_vec();
        control_and_users(&Subject::new(&network, &built, &bad), &built, &bad, |users| {
            let programs = control.iter().chain(std::iter::repeat_n(&user, users));
            Net { nodes: programs.map(|it| it.machine(&bad)).collect(), edges: Vec::new() }
        });
    }

    /// Registers have no mirror, even if their type has one.
    #[test]
    fn shared_memory(leader in program(2, 0), user in program(2, 0), mirrored: bool, bad in pattern(0.8)) {
        let built = [&leader.build(mirrored), &user.build(mirrored)];
        let network = Network::shared_memory(built[0].process.clone(), built[1].process.clone());
        control_and_users(&Subject::new(&network, &built, &bad), &built, &bad, |users| Net {
            nodes: [vec![leader.machine(&bad)], vec![user.machine(&bad); users]].concat(),
            edges: [1, 2].map(|port| (0..=users).map(|node| (node, port, false)).collect()).into(),
        });
    }

    #[test]
    fn stars(orders in orders(), user in program(1, 0), mirrored: bool, bad in pattern(0.8)) {
        let control = if mirrored { Built::control::<Handed> } else { Built::control::<Plain> };
        let (control, users) = (control(&orders), user.build(mirrored));
        let network = Network::star(control.process.clone(), users.process.clone());
        let subject = Subject::new(&network, &[&control, &users], &bad);
        let nets = [1, 2, 3, 4].map(|users| star(&orders, &user, users, mirrored, &bad));
        let sets = nets.each_ref().map(Net::invariant);
        let of_control: BTreeSet<_> = sets.iter().flat_map(|it| &it[0]).map(abstracted).collect();
        let of_users: BTreeSet<_> = sets.iter().flat_map(|it| &it[1]).cloned().collect();
        assert_eq!(subject.orbit(0, &control).unwrap(), of_control);
        assert_eq!(subject.orbit(1, &users).unwrap(), of_users);
        let contains = |node, local: &Local| {
            if node == 0 { of_control.contains(&abstracted(local)) } else { of_users.contains(local) }
        };
        let instances = [1, 2, 3].map(|users| subject.instance([users], &nets[users - 1], contains));
        subject.conclude(of_control.iter().chain(&of_users).any(|it| fits(&bad, it)), &instances);
    }
}

proptest! {
    #![proptest_config(config(20))]

    #[test]
    fn tori(program in program(3, 1), mirrored: bool, bad in pattern(0.6)) {
        let (built, machine) = (program.build(mirrored), program.machine(&bad));
        let [a, b, c, d] = built.ports[..] else { unreachable!() };
        let subject = Subject::new(&Network::torus(built.process.clone(), [a, c], [b, d]), &[&built], &bad);
        let expected = uniform(&subject, &built, &torus(&machine, &[3, 3], mirrored));
        let instances = [[2, 2], [2, 3]].map(|sides| {
            subject.instance(sides, &torus(&machine, &sides, mirrored), |_, it| expected.contains(it))
        });
        subject.conclude(expected.iter().any(|it| fits(&bad, it)), &instances[..1]);
    }

    #[test]
    fn cube_connected_cycles(program in program(3, 0), mirrored: bool, bad in pattern(0.6)) {
        let (built, net) = (program.build(mirrored), cycles(&program.machine(&bad), mirrored));
        let [previous, next, cube] = built.ports[..] else { unreachable!() };
        let network = Network::cube_connected_cycles(built.process.clone(), previous, next, cube);
        let subject = Subject::new(&network, &[&built], &bad);
        let expected = uniform(&subject, &built, &net);
        let instance = subject.instance([3], &net, |_, it| expected.contains(it));
        subject.conclude(expected.iter().any(|it| fits(&bad, it)), &[instance]);
    }
}

proptest! {
    #![proptest_config(config(500))]

    /// Every process claims to be symmetric. If it is not, the claim must be refused or harmless.
    #[test]
    fn graphs(
        programs in vec(any_shape(&[(1, 0), (0, 1), (2, 0), (2, 0), (1, 1), (3, 0)]), 1..3),
        nodes in vec(any::<Index>(), 2..7),
        picks in vec((any::<Index>(), prop::bool::weighted(0.25)), 12),
        (mirrored, symmetric, trusting) in any::<(bool, bool, bool)>(),
        bad in pattern(0.8),
    ) {
        let programs = if symmetric { programs.iter().map(Program::symmetrised).collect() } else { programs };
        let built = programs.iter().map(|it| it.build(mirrored)).collect_vec();
        let kinds = nodes.iter().map(|it| it.index(programs.len())).collect_vec();
        let edges = wire(&kinds.iter().map(|it| programs[*it].ports()).collect_vec(), &picks, mirrored);
        prop_assume!(edges.is_some());
        let nodes = kinds.iter().map(|it| programs[*it].machine(&bad)).collect();
        let net = Net { nodes, edges: edges.unwrap() };

        let mut graph = Graph::new();
        let nodes = kinds.iter().map(|it| graph.add_node(built[*it].process.clone())).collect_vec();
        let port = |end: &End| built[kinds[end.0]].ports[end.1 - 1];
        for edge in &net.edges {
            for end in &edge[1..] {
                graph.add_edge(nodes[edge[0].0], nodes[end.0], (port(&edge[0]), port(end)));
            }
        }
        let mut network = Network::graph(&graph);
        let refused = || matches!(network.invariant(), Err(Error::Network(it)) if it.contains("`symmetric`"));
        if !symmetric && (!trusting || refused()) {
            network = network.ignoring_symmetries();
        }

        let subject = Subject::new(&network, &kinds.iter().map(|it| &built[*it]).collect_vec(), &bad);
        let expected = net.invariant();
        for ((node, kind), invariant) in kinds.iter().enumerate().cartesian_product(&subject.invariant) {
            let found = invariant.at_node(node).unwrap();
            assert_eq!(found.iter().map(built[*kind].read).collect::<BTreeSet<_>>(), expected[node]);
        }
        let instance = subject.instance([], &net, |node, it| expected[node].contains(it));
        subject.conclude(expected.iter().flatten().any(|it| fits(&bad, it)), &[instance]);
    }
}
