//! The commonest kind of formula, in a form that runs with no call and no jump table.

use super::math::Binary;
use super::program::{Program, Step};
use crate::node::NodeId;

/// Adds `node * scale + offset` to the result so far, or multiplies it by that.
#[derive(Clone, Copy, Debug)]
struct Link {
    node: NodeId,
    scale: f64,
    offset: f64,
    multiplies: bool,
}

/// A formula such as `(weapon + strength * 2) * speed`, with its operations in their own order.
#[derive(Clone, Debug)]
pub(crate) struct Chain {
    first: Link,
    rest: Box<[Link]>,
}

impl Chain {
    #[inline(always)]
    pub(crate) fn run(&self, value_of: impl Fn(NodeId) -> f64) -> f64 {
        let operand = |link: &Link| value_of(link.node) * link.scale + link.offset;
        let mut x = operand(&self.first);
        for link in &self.rest {
            x = if link.multiplies { x * operand(link) } else { x + operand(link) };
        }
        x
    }
}

impl Program {
    /// This formula as a chain, if it is one.
    pub(crate) fn as_chain(&self) -> Option<Chain> {
        let &Step::Node { node: first, .. } = self.steps.first()? else { return None };
        let mut links = Vec::new();
        let mut link =
            |multiplies, node, scale, offset| links.push(Link { node, scale, offset, multiplies });
        for step in &self.steps {
            match *step {
                Step::Node { node, scale, offset } => link(false, node, scale, offset),
                Step::AddNode { node, scale } => link(false, node, scale, 0.0),
                Step::MultiplyByNode(node) => link(true, node, 1.0, 0.0),
                // Every node is finite, so one with a scale of 0 stands for a plain number.
                Step::Scale { scale, offset } => {
                    (scale != 1.0).then(|| link(true, first, 0.0, scale));
                    (offset != 0.0).then(|| link(false, first, 0.0, offset));
                }
                Step::With(operator @ (Binary::Add | Binary::Multiply), ref right) => {
                    let [Step::Node { node, scale, offset }] = right.steps[..] else { return None };
                    link(operator == Binary::Multiply, node, scale, offset);
                }
                _ => return None,
            }
        }
        links.split_first().map(|(&first, rest)| Chain { first, rest: rest.into() })
    }
}
