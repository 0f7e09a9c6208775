//! Conditions on the ends of edges, and bounds on degrees.

use foldhash::{HashMap, HashSet};

use super::check::ShapeFault;
use crate::format::expr::Expr;
use crate::format::graph::{Edge, Partition};
use crate::format::layout::InputBuilder;
use crate::format::model::{Graph, List};

/// How many new edges are tried in place of one that breaks a rule.
const MAX_TRIES: usize = 512;

#[derive(Clone, Debug)]
pub(in crate::format) struct EdgeRules {
    pub condition: Option<Expr>,
    pub max_degree: Option<Expr>,
}

/// The edges that have been kept or made so far. Vertices count from 0.
struct GraphSoFar<'a> {
    graph: &'a Graph,
    rules: &'a EdgeRules,
    max_degree: i64,
    degrees: Vec<i64>,
    taken: HashSet<Edge>,
    parts: Partition,
}

impl InputBuilder<'_> {
    fn edges(&self, list: &List, graph: &Graph) -> Vec<Edge> {
        let [from, to] = graph.ends.map(|end| self.tree.last(end, self.latest[list.length] as usize));
        from.iter().zip(to).map(|(u, v)| [u - graph.first, v - graph.first]).collect()
    }

    fn allows(&mut self, graph: &Graph, rules: &EdgeRules, edge: Edge) -> bool {
        for (end, vertex) in graph.ends.into_iter().zip(edge) {
            self.latest[end] = vertex + graph.first;
        }
        rules.condition.as_ref().is_none_or(|holds| self.holds(holds))
    }

    pub(super) fn edge_fault(&mut self, list: &List, rules: &EdgeRules) -> Option<ShapeFault> {
        let graph = list.graph.as_ref()?;
        let edges = self.edges(list, graph);
        if let Some(at) = edges.iter().position(|&edge| !self.allows(graph, rules, edge)) {
            return Some((Some(at), "this edge breaks its \"where\" condition".to_owned()));
        }
        let Some(most) = self.eval(rules.max_degree.as_ref()?) else {
            return Some((None, "the bound on degrees cannot be computed".to_owned()));
        };
        let mut degrees = HashMap::<i64, i64>::default();
        let (at, vertex) = edges
            .as_flattened()
            .iter()
            .enumerate()
            .find(|&(_, &vertex)| *degrees.entry(vertex).and_modify(|degree| *degree += 1).or_insert(1) > most)?;
        Some((Some(at / 2), format!("this edge takes the degree of vertex {} past {most}", vertex + graph.first)))
    }

    pub(super) fn mend_edges(&mut self, list: &List, rules: &EdgeRules) -> Option<()> {
        let graph = list.graph.as_ref()?;
        let old = self.edges(list, graph);
        // Turning an edge that has no direction breaks nothing else.
        let turned = (!graph.directed && rules.max_degree.is_none()).then(|| {
            let turn = |&[u, v]: &Edge| [[u, v], [v, u]].into_iter().find(|&edge| self.allows(graph, rules, edge));
            old.iter().map(turn).collect::<Option<Vec<_>>>()
        });
        let edges = turned.flatten().or_else(|| self.with_edges_replaced(graph, rules, &old))?;
        for (side, end) in graph.ends.into_iter().enumerate() {
            let column = &mut self.tree.columns[end];
            column.splice(column.len() - old.len().., edges.iter().map(|edge| edge[side] + graph.first));
        }
        Some(())
    }

    /// Keeps the edges that fit, turned if need be, and replaces the others.
    fn with_edges_replaced(&mut self, graph: &Graph, rules: &EdgeRules, old: &[Edge]) -> Option<Vec<Edge>> {
        // No graph needs many more vertices than it has ends.
        let vertices = self.latest[graph.vertices].min(4 * old.len() as i64 + (1 << 20)) as usize;
        if graph.connected && vertices > old.len() + 1 {
            return None;
        }
        let max_degree = rules.max_degree.as_ref().map_or(Some(i64::MAX), |most| self.eval(most))?;
        let (degrees, taken, parts) = (vec![0; vertices], HashSet::default(), Partition::new(vertices));
        let mut made = GraphSoFar { graph, rules, max_degree, degrees, taken, parts };
        let mut edges = vec![None; old.len()];
        if graph.connected {
            // A spanning tree comes first, so that other edges cannot use up its vertices.
            for (edge, &[u, v]) in edges.iter_mut().zip(old) {
                if made.parts.leader(u as usize) != made.parts.leader(v as usize) {
                    *edge = made.add(self, [u, v]);
                }
            }
            let joins = made.join_parts(self)?;
            edges.iter_mut().filter(|edge| edge.is_none()).zip(joins).for_each(|(edge, join)| *edge = Some(join));
        }
        for (edge, old) in edges.iter_mut().zip(old).filter(|(edge, _)| edge.is_none()) {
            *edge = made.add(self, old.map(|vertex| vertex % vertices as i64));
        }
        let mut open = Vec::from_iter(0..vertices);
        let mut new_edge = |_| {
            let edge = [made.pick(self, &mut open)?, made.pick(self, &mut open)?];
            made.add(self, edge)
        };
        edges.into_iter().map(|edge| edge.or_else(|| (0..MAX_TRIES).find_map(&mut new_edge))).collect()
    }
}

impl GraphSoFar<'_> {
    /// Adds `edge` or its reverse, if one of them breaks no rule.
    fn add(&mut self, input: &mut InputBuilder, [u, v]: Edge) -> Option<Edge> {
        let has_room = |vertex: i64| self.degrees[vertex as usize] + i64::from(u == v) < self.max_degree;
        if self.graph.loopless && u == v || !has_room(u) || !has_room(v) {
            return None;
        }
        // Edges that all lead upward form no cycle.
        let edge = [[u, v], [v, u]].into_iter().find(|&edge| {
            (!self.graph.acyclic || edge[0] < edge[1])
                && input.allows(self.graph, self.rules, edge)
                && (!self.graph.simple || self.taken.insert(self.graph.key(edge)))
        })?;
        edge.iter().for_each(|&vertex| self.degrees[vertex as usize] += 1);
        self.parts.join(u as usize, v as usize);
        Some(edge)
    }

    /// One of `vertices` that has room for another edge. Full ones are removed as they are met.
    fn pick(&self, input: &mut InputBuilder, vertices: &mut Vec<usize>) -> Option<i64> {
        while !vertices.is_empty() {
            let at = input.mending.as_mut()?.below(vertices.len());
            if self.degrees[vertices[at]] < self.max_degree {
                return Some(vertices[at] as i64);
            }
            vertices.swap_remove(at);
        }
        None
    }

    /// The edges that join the trees of a forest.
    fn join_parts(&mut self, input: &mut InputBuilder) -> Option<Vec<Edge>> {
        let mut trees = vec![Vec::new(); self.degrees.len()];
        (0..trees.len()).for_each(|vertex| trees[self.parts.leader(vertex)].push(vertex));
        trees.retain(|tree| !tree.is_empty());
        trees.sort_by_key(Vec::len);
        let (mut joined, mut joins) = (trees.pop()?, Vec::new());
        // A condition may let a tree join only after others have.
        for _ in 0..4 {
            let mut waiting = Vec::new();
            for index in input.mending.as_mut()?.places(trees.len()) {
                let mut tree = std::mem::take(&mut trees[index]);
                let join = (0..MAX_TRIES / 16).find_map(|_| {
                    let edge = [self.pick(input, &mut joined)?, self.pick(input, &mut tree)?];
                    self.add(input, edge)
                });
                match join {
                    Some(edge) => {
                        joins.push(edge);
                        joined.extend(tree);
                    }
                    None => waiting.push(tree),
                }
            }
            trees = waiting;
        }
        trees.is_empty().then_some(joins)
    }
}
