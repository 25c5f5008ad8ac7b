//! Searches of the dependency graph. None recurses, since a chain may be as long as the rules.

use std::collections::VecDeque;
use std::hash::Hash;

use foldhash::HashMap;

use crate::node::NodeId;

/// Ranks the vertices so that none is below one of its `inputs`. Two share a rank only if each
/// depends on the other. (Tarjan's strongly connected components.)
pub(crate) fn ranks(inputs: &[Vec<usize>]) -> Vec<usize> {
    const NONE: usize = usize::MAX;
    let mut ranks = vec![NONE; inputs.len()];
    let mut next_rank = 0;
    // `open` holds the vertices met and not yet ranked; `lowest[v]` is the first that `v` reaches.
    let mut open = Vec::new();
    let mut lowest = vec![NONE; inputs.len()];
    let mut path = Vec::new();
    for root in 0..inputs.len() {
        let mut entering = (lowest[root] == NONE).then_some(root);
        loop {
            if let Some(vertex) = entering.take() {
                lowest[vertex] = open.len();
                path.push((vertex, open.len(), 0));
                open.push(vertex);
            }
            let Some((vertex, place, followed)) = path.last_mut() else { break };
            if let Some(&input) = inputs[*vertex].get(*followed) {
                if lowest[input] == NONE {
                    entering = Some(input);
                    continue;
                }
                if ranks[input] == NONE {
                    lowest[*vertex] = lowest[*vertex].min(lowest[input]);
                }
                *followed += 1;
            } else {
                if lowest[*vertex] == *place {
                    open.drain(*place..).for_each(|member| ranks[member] = next_rank);
                    next_rank += 1;
                }
                path.pop();
            }
        }
    }
    ranks
}

/// The vertices, each after its `inputs` as far as cycles allow.
pub(crate) fn inputs_first(inputs: &[Vec<usize>]) -> Vec<usize> {
    let ranks = ranks(inputs);
    let mut vertices = Vec::from_iter(0..inputs.len());
    vertices.sort_by_key(|&vertex| ranks[vertex]);
    vertices
}

/// Cycles that `roots` lead to, no two with a node in common. There is at least one if any can be
/// reached. In each, a node reads the next, and the last reads the first.
pub(crate) fn cycles<N: Copy + Eq + Hash, I: Iterator<Item = N>>(
    roots: impl IntoIterator<Item = N>,
    inputs: impl Fn(N) -> I,
) -> Vec<Vec<N>> {
    let mut cycles = Vec::new();
    let mut depths = HashMap::default();
    let mut path: Vec<(N, I)> = Vec::new();
    let mut roots = roots.into_iter();
    loop {
        let next = match path.last_mut() {
            Some((_, inputs)) => inputs.next(),
            None => roots.next(),
        };
        match next.map(|node| (node, depths.get(&node).copied())) {
            Some((node, None)) => {
                depths.insert(node, path.len());
                path.push((node, inputs(node)));
            }
            Some((node, Some(depth))) if path.get(depth).is_some_and(|(at, _)| *at == node) => {
                cycles.push(path.drain(depth..).map(|(member, _)| member).collect());
            }
            Some(_) => {}
            None if path.pop().is_none() => return cycles,
            None => {}
        }
    }
}

/// The shortest way from `start` to `goal` along `inputs`: each node after `start`, with the label
/// of the edge that leads to it.
pub(crate) fn shortest_path<L, I: Iterator<Item = (NodeId, L)>>(
    start: NodeId,
    goal: NodeId,
    mut inputs: impl FnMut(NodeId) -> I,
) -> Option<Vec<(NodeId, L)>> {
    let mut reached_from = HashMap::default();
    let mut queue = VecDeque::from([start]);
    while goal != start && !reached_from.contains_key(&goal) {
        let node = queue.pop_front()?;
        for (input, label) in inputs(node).filter(|&(input, _)| input != start) {
            reached_from.entry(input).or_insert_with(|| {
                queue.push_back(input);
                (node, label)
            });
        }
    }
    let mut path = Vec::new();
    let mut node = goal;
    while let Some((previous, label)) = reached_from.remove(&node) {
        path.push((node, label));
        node = previous;
    }
    path.reverse();
    Some(path)
}
