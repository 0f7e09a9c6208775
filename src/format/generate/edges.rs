//! Random trees and graphs.

use foldhash::HashSet;

use super::random::Random;
use crate::format::graph::Edge;
use crate::format::model::{FieldId, Format, Graph, List};

/// The columns of a lattice. Narrow ones make a queue of vertices revisit the most.
const LATTICE_WIDTH: i64 = 8;

/// What a graph is built around. Random edges make up the rest of its count.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum GraphShape {
    Random,
    Path,
    Star,
    Caterpillar,
    Broom,
    /// A path with leaves at both ends, which has the most longest paths.
    DoubleBroom,
    Binary,
    Balanced,
    Spider,
    Deep,
    Forest,
    Cycle,
    /// Many short cycles, apart from each other if they may be.
    Rings,
    Clique,
    Lattice,
    /// A chain whose every link leads to one vertex with many leaves.
    Hub,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum EdgeOrder {
    Any,
    Built,
    /// As built, with the ends of each edge swapped.
    Flipped,
    Shuffled,
}

impl GraphShape {
    pub fn any(random: &mut Random) -> GraphShape {
        use GraphShape as Shape;
        if random.one_in(3) {
            return Shape::Random;
        }
        let (trees, others) = (
            [Shape::Path, Shape::Star, Shape::Caterpillar, Shape::Broom, Shape::Binary, Shape::Balanced, Shape::Spider],
            [
                Shape::DoubleBroom,
                Shape::Deep,
                Shape::Forest,
                Shape::Forest,
                Shape::Cycle,
                Shape::Rings,
                Shape::Clique,
                Shape::Lattice,
            ],
        );
        if random.one_in(2) { random.pick(&trees) } else { random.pick(&others) }
    }

    /// The weight that makes shortest paths from the first vertex improve again and again.
    pub fn weight(self, [u, v]: Edge, vertices: i64, count: i64, random: &mut Random) -> Option<i64> {
        let hub = hub(vertices, count);
        match self {
            GraphShape::Hub if v == hub && u < hub => Some(2 * (hub - u)),
            GraphShape::Hub if v == u + 1 && v < hub => Some(1),
            GraphShape::Lattice if v == u + 1 => Some(1),
            GraphShape::Lattice if v == u + LATTICE_WIDTH => Some(random.between(1, 10_000)),
            GraphShape::Hub | GraphShape::Lattice => Some(i64::MAX),
            _ => None,
        }
    }
}

impl Format {
    /// The first number that an edge carries.
    pub(super) fn weight(&self, graph: &Graph) -> Option<FieldId> {
        let owner = self.fields[graph.ends[0]].owner;
        self.fields.iter().position(|field| field.owner == owner && field.is_number())
    }

    /// The list has one edge fewer than it has vertices.
    pub(super) fn is_tree(&self, list: &List) -> bool {
        let vertices = list.graph.as_ref().map(|graph| (graph.vertices, -1));
        self.fields[list.length].high.as_offset() == vertices
    }
}

/// `count` edges between `vertices` vertices, which count from 0.
pub(super) fn edges(
    graph: &Graph,
    vertices: i64,
    count: i64,
    shape: GraphShape,
    order: EdgeOrder,
    random: &mut Random,
) -> Result<Vec<Edge>, String> {
    let both_ways = graph.directed && !graph.acyclic;
    let pairs = i128::from(vertices) * i128::from(vertices - 1) / if both_ways { 1 } else { 2 };
    let is_crowded = graph.simple && i128::from(count) > pairs || count > 0 && vertices <= graph.loopless.into();
    if is_crowded || graph.connected && count < vertices - 1 {
        return Err(format!("no such graph has {vertices} vertices and {count} edges"));
    }
    let mut edges = frame(graph, vertices, count, shape, random);
    let framed = edges.len();
    let mut taken = HashSet::default();
    if graph.simple && framed < count as usize {
        taken.reserve(count as usize);
        taken.extend(edges.iter().copied());
    }
    if graph.simple && pairs <= 2 * i128::from(count) && framed < count as usize {
        let all = (0..vertices).flat_map(|u| (0..vertices).map(move |v| [u, v]));
        edges.extend(all.filter(|&[u, v]| (u < v || both_ways && u > v) && !taken.contains(&[u, v])));
        random.shuffle(&mut edges[framed..]);
        edges.truncate(count as usize);
    }
    let habit = match shape {
        GraphShape::Random => None,
        // Short edges keep a path long.
        GraphShape::Path if order != EdgeOrder::Any => Some(0),
        _ if order != EdgeOrder::Any => None,
        _ => Some(random.below(6)),
    };
    let mut refused = false;
    while edges.len() < count as usize {
        let [u, v] = extra_edge(vertices - 1, habit.filter(|_| !refused), random);
        let edge = if both_ways { [u, v] } else { [u.min(v), u.max(v)] };
        refused = graph.loopless && u == v || graph.simple && !taken.insert(edge);
        if !refused {
            edges.push(edge);
        }
    }
    scramble(graph, vertices, &mut edges, order, random);
    Ok(edges)
}

/// At most `count` different edges in the shape, which connect the graph if it has to be connected.
fn frame(graph: &Graph, vertices: i64, count: i64, shape: GraphShape, random: &mut Random) -> Vec<Edge> {
    let (mut edges, used, hub) = (Vec::with_capacity(count as usize), vertices.min(count + 1), hub(vertices, count));
    if graph.connected || !matches!(shape, GraphShape::Random | GraphShape::Clique) {
        let tree_shape = if shape == GraphShape::Clique { GraphShape::Star } else { shape };
        edges.extend(tree(used, tree_shape, hub, random));
    }
    let room = count as usize - edges.len();
    let closing = |first: i64, last: i64| if graph.directed && !graph.acyclic { [last, first] } else { [first, last] };
    match shape {
        GraphShape::Forest if !graph.connected => edges.retain(|_| !random.one_in(4)),
        GraphShape::Cycle if room > 0 && used > 2 => edges.push(closing(0, used - 1)),
        GraphShape::Rings if used > 2 => {
            let length = random.between(3, 5);
            // The last ring takes the vertices that are left over.
            let starts = (0..(used / length).max(1)).map(|ring| ring * length);
            let last_of = |first: i64| if first + 2 * length > used { used - 1 } else { first + length - 1 };
            edges.retain(|&[_, v]| graph.connected || v % length > 0 || v + length > used);
            let room = count as usize - edges.len();
            edges.extend(starts.map(|first| closing(first, last_of(first))).take(room));
        }
        GraphShape::Clique => {
            let first = i64::from(graph.connected);
            edges.extend((first..vertices).flat_map(|v| (first..v).map(move |u| [u, v])).take(room));
        }
        GraphShape::Lattice => {
            let rungs = (LATTICE_WIDTH..used).filter(|v| v % LATTICE_WIDTH > 0).map(|v| [v - 1, v]);
            edges.extend(rungs.take(room));
        }
        GraphShape::Hub => edges.extend((0..hub - 1).map(|link| [link, hub]).take(room)),
        _ => {}
    }
    edges
}

/// The hub's number, which is also the length of its chain.
fn hub(vertices: i64, count: i64) -> i64 {
    (vertices / 2).min(count - vertices + 2).max(1)
}

/// Each edge leads from a parent to a child with a higher number.
fn tree(vertices: i64, shape: GraphShape, hub: i64, random: &mut Random) -> impl Iterator<Item = Edge> {
    let width = random.between(2, 4);
    let spine = random.between(1 + vertices / 4, (vertices * 3 / 4).max(1));
    (1..vertices).map(move |child| {
        let parent = match shape {
            GraphShape::Path | GraphShape::Cycle | GraphShape::Rings => child - 1,
            GraphShape::Star => 0,
            GraphShape::Caterpillar | GraphShape::Broom | GraphShape::DoubleBroom if child < spine => child - 1,
            GraphShape::Caterpillar => random.between(0, spine - 1),
            GraphShape::DoubleBroom if child % 2 == 0 => 0,
            GraphShape::Broom | GraphShape::DoubleBroom => spine - 1,
            GraphShape::Binary => (child - 1) / 2,
            GraphShape::Balanced => (child - 1) / (width + 1),
            GraphShape::Spider => (child - width).max(0),
            GraphShape::Deep => random.between((child - width).max(0), child - 1),
            GraphShape::Lattice if child < LATTICE_WIDTH => child - 1,
            GraphShape::Lattice => child - LATTICE_WIDTH,
            GraphShape::Hub => (child - 1).min(hub),
            GraphShape::Random | GraphShape::Forest | GraphShape::Clique => random.between(0, child - 1),
        };
        [parent, child]
    })
}

fn extra_edge(last: i64, habit: Option<usize>, random: &mut Random) -> Edge {
    let (u, half) = (random.between(0, last), last / 2);
    let v = match habit {
        Some(0) => u.saturating_add(random.between(1, 3)).min(last), // long and thin
        Some(1) if u <= half => random.between(0, half),             // two clusters
        Some(1) => random.between(half + 1, last),
        Some(2) => (random.between(0, last) & !1 | !u & 1).min(last), // bipartite
        _ => random.between(0, last),
    };
    [u, v]
}

/// Hides the order in which the graph was built, as far as `order` asks.
fn scramble(graph: &Graph, vertices: i64, edges: &mut [Edge], order: EdgeOrder, random: &mut Random) {
    let [relabels, reorders, turns] =
        [(); 3].map(|()| order == EdgeOrder::Shuffled || order == EdgeOrder::Any && !random.one_in(4));
    if order == EdgeOrder::Flipped {
        edges.iter_mut().for_each(|edge| edge.reverse());
    }
    if relabels && vertices <= 4 * edges.len() as i64 + 64 {
        let mut labels: Vec<i64> = (0..vertices).collect();
        let kept_root = usize::from(vertices > 0 && random.one_in(2));
        random.shuffle(&mut labels[kept_root..]);
        edges.iter_mut().for_each(|edge| *edge = edge.map(|vertex| labels[vertex as usize]));
    }
    if reorders {
        random.shuffle(edges);
    }
    if !graph.directed && turns {
        edges.iter_mut().filter(|_| random.one_in(2)).for_each(|edge| edge.reverse());
    }
}
