//! What a picture shows, without coordinates.

/// A directed graph with labels. Nodes and groups are referred to by their index.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Diagram {
    pub title: String,
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
    /// Each comes after the group that it lies in.
    pub groups: Vec<Group>,
    /// The nodes of each layer, from the top. Empty if there is nothing to tell apart.
    pub layers: Vec<Vec<usize>>,
    /// Lines of text under the graph.
    pub legend: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Node {
    /// What a playback calls it. That is the same in each diagram of a run.
    pub key: usize,
    pub label: String,
    pub kind: NodeKind,
    pub group: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum NodeKind {
    Location,
    InitialLocation,
    /// A process or a shared variable of a network, with room under its label for its state.
    Holder {
        columns: usize,
        lines: usize,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Edge {
    pub from: usize,
    pub to: usize,
    pub kind: EdgeKind,
    /// One text for each rule that it stands for.
    pub rules: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum EdgeKind {
    Local,
    Global,
    /// A port of a process in a network. It has no direction.
    Link,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Group {
    pub label: String,
    pub parent: Option<usize>,
}

impl EdgeKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Local => "local",
            Self::Global => "global",
            Self::Link => "link",
        }
    }

    /// What a playback calls the edge of this kind between the nodes with these keys.
    pub fn key(self, from: usize, to: usize) -> String {
        format!("{}-{from}-{to}", self.name())
    }
}

impl Edge {
    pub fn label(&self) -> Vec<String> {
        label(self.kind, &self.rules)
    }

    /// Its rules in full.
    pub fn tooltip(&self) -> String {
        self.rules.iter().map(|rule| rule.replace('\n', "  ")).collect::<Vec<_>>().join("\n")
    }
}

/// The texts of rules as a few short lines. A line breaks between the parts of a guard or an update.
pub(super) fn label(kind: EdgeKind, rules: &[String]) -> Vec<String> {
    const WIDTH: usize = 24;
    const LONGEST: usize = 48;
    const MOST_LINES: usize = 10;
    let mut lines: Vec<String> = Vec::new();
    for rule in rules {
        if kind == EdgeKind::Local && !lines.is_empty() {
            lines.push("— or —".to_owned());
        }
        let first = lines.len();
        for piece in rule.replace(" &&", "\n&&").replace(" ||", "\n||").lines() {
            match lines[first..].last_mut() {
                Some(line) if piece.starts_with(['&', '|']) && line.len() + piece.len() < WIDTH => {
                    *line += &format!(" {piece}");
                }
                _ => lines.push(clip(piece, LONGEST)),
            }
        }
    }
    if lines.len() > MOST_LINES {
        lines.truncate(MOST_LINES - 1);
        lines.push("…".to_owned());
    }
    lines
}

/// The text, cut short with `…` if it has more characters than `longest`.
pub(super) fn clip(text: &str, longest: usize) -> String {
    match (text.len() > longest).then(|| text.chars().nth(longest)).flatten() {
        Some(_) => text.chars().take(longest - 1).chain(['…']).collect(),
        None => text.to_owned(),
    }
}
