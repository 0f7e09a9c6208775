//! What the values of one input have in common, and the crossings of extremes.

use super::InputGenerator;
use super::corner::Corner;
use super::hostile::Attack;
use super::pattern::Pattern;
use super::plan::{Aim, InputPlan, MAX_LEVEL, value_reach};
use super::random::Random;
use super::size::SizeRule;
use super::style::{Outlier, Style, has_classes};
use crate::format::model::{Field, FieldId, FieldKind, Format};

/// The low levels give values of this size anyway.
const SHORT_LIST: i64 = 16;

#[derive(Clone, Copy)]
pub(super) enum Theme {
    /// Every field has a pattern of its own.
    Mixed,
    /// Every draw is uniform.
    Plain,
    /// Every number follows one pattern.
    Shared(Pattern),
    /// Every field is at some extreme of its own.
    Extreme,
    Crossed(Crossing),
    Corner(Corner),
    Hostile(Attack),
}

#[derive(Clone, Copy)]
pub(super) struct Crossing {
    singles: Pattern,
    elements: Pattern,
    has_outlier: bool,
}

const CROSSINGS: [Crossing; 11] = {
    use Pattern::*;
    const fn cross(singles: Pattern, elements: Pattern, has_outlier: bool) -> Crossing {
        Crossing { singles, elements, has_outlier }
    }
    [
        cross(HighTenth, Uniform, false),
        cross(Greatest, Greatest, false),
        cross(Simplest, Simplest, false),
        cross(Greatest, Least, false),
        cross(Least, Greatest, false),
        cross(Greatest, Rising, false),
        cross(Middle, Least, true),
        cross(Least, Falling, false),
        cross(Greatest, Greatest, true),
        cross(Least, Least, false),
        cross(Greatest, Counting, false),
    ]
};

pub(super) fn choose(format: &Format, plan: &InputPlan, random: &mut Random) -> (SizeRule, Theme) {
    if let Aim::Crossing(place) = plan.aim
        && let Some(crossing) = crossing(format, place)
    {
        return crossing;
    }
    if let Aim::Corner(corner) = plan.aim {
        return (SizeRule::Corner(corner), Theme::Corner(corner));
    }
    if let Aim::Extremes(place) = plan.aim {
        // A crossing treats all lists alike, so every other input gives each field an extreme of its own.
        // The first crossing is a plain draw.
        return match CROSSINGS.get(place as usize / 2 + 1) {
            Some(&crossing) if place % 2 == 0 => (SizeRule::Largest, Theme::Crossed(crossing)),
            _ => (SizeRule::Extreme, Theme::Extreme),
        };
    }
    let theme = match random.below(16) {
        _ if plan.aim == Aim::Sizes(SizeRule::NearlyLargest) && plan.index < 2 => Theme::Plain,
        0..5 => Theme::Plain,
        5..8 => Theme::Shared(Pattern::for_number(random)),
        8 => Theme::Extreme,
        _ => Theme::Mixed,
    };
    let sizes = match (plan.aim, random.below(16)) {
        (Aim::Sizes(rule), _) => rule,
        (_, 0) => SizeRule::Extreme,
        (_, 1..4) if plan.size_level == MAX_LEVEL => SizeRule::Extreme,
        (_, 4..8) if plan.size_level == MAX_LEVEL => SizeRule::Largest,
        _ => SizeRule::Any,
    };
    (sizes, theme)
}

/// Goes through every pair of a size rule and a crossing, changing both at each step.
fn crossing(format: &Format, place: u64) -> Option<(SizeRule, Theme)> {
    let count = format.sizes().count();
    let size_rules = match count {
        0 => 1,
        1 => 2,
        2 => 6,
        _ => 4 + 2 * count,
    };
    let place = usize::try_from(place).ok().filter(|&place| place < size_rules * CROSSINGS.len())?;
    let (round, rule) = (place / size_rules, place % size_rules);
    let sizes = match rule {
        0 => SizeRule::Largest,
        1 => SizeRule::Greatest,
        _ if rule < 2 + count => SizeRule::OnlyLeast(rule - 2),
        _ if rule == 2 + count => SizeRule::OneApart,
        _ if rule == 3 + count => SizeRule::Balanced,
        _ => SizeRule::OnlyGreatest(rule - 4 - count),
    };
    // A lone size has no second way to be greatest.
    let sizes = if count == 1 && rule == 1 && round > 1 { SizeRule::Least } else { sizes };
    Some((sizes, Theme::Crossed(CROSSINGS[(round + rule) % CROSSINGS.len()])))
}

impl Theme {
    /// It sets the pattern of every field, in every test alike.
    pub fn is_fixed(self) -> bool {
        matches!(self, Theme::Crossed(_) | Theme::Corner(_) | Theme::Hostile(_))
    }

    pub fn is_at_extremes(self) -> bool {
        matches!(self, Theme::Crossed(_) | Theme::Corner(_) | Theme::Extreme)
    }
}

impl Format {
    /// It has one value in each test.
    pub(in crate::format) fn is_single(&self, field: &Field) -> bool {
        field.owner.is_none_or(|list| self.lists[list].holds_tests())
    }
}

impl InputGenerator<'_> {
    /// The style that field `id` follows in this test.
    pub(super) fn new_style(&mut self, id: FieldId) -> Style {
        use Pattern::*;
        let (field, random) = (&self.format.fields[id], &mut self.random);
        let (is_single, is_symbol) = (self.format.is_single(field), !field.is_number());
        let level = self.value_level.min(self.value_cap.level_of(id));
        let mut reach = if is_symbol { u64::MAX } else { value_reach(self.format, field, level) };
        // Values as large as the list is long tie now and then, and can serve as its indices.
        let is_free = matches!(self.theme, Theme::Plain | Theme::Mixed) && !is_symbol && !is_single;
        if is_free && self.place.count > SHORT_LIST && random.one_in(4) {
            reach = self.place.count as u64;
        }
        let alphabet = if let FieldKind::Letter(alphabet) = &field.kind { Some(alphabet) } else { None };
        let has_words = alphabet.is_some_and(|alphabet| self.vocabulary.has_word_in(alphabet));
        let is_wide = alphabet.is_some_and(|alphabet| alphabet.letters.len() > 10);
        // Where there are only a few numbers, nothing else can be unusual about an input.
        let boundary_period = if self.format.has_sizes() { 4 } else { 2 };
        let (pattern, outlier) = match self.theme {
            Theme::Hostile(attack) => attack.pattern(self.format, id, self.place),
            Theme::Corner(corner) => (corner.extreme_of(id).pattern(), Outlier::None),
            Theme::Crossed(crossing) if is_single => (crossing.singles, Outlier::None),
            Theme::Crossed(crossing) => (crossing.elements, Outlier::sometimes(crossing.has_outlier, random)),
            Theme::Extreme if is_single => (random.pick(&[Least, Simplest, Greatest, Greatest]), Outlier::None),
            Theme::Extreme => {
                let pattern =
                    random.pick(&[Least, Simplest, Small, Greatest, Greatest, Greatest, Constant, Rising, Falling]);
                (pattern, Outlier::sometimes(random.one_in(3), random))
            }
            // Chance hardly ever puts the few letters that a program names side by side.
            _ if has_words && random.one_in(if is_wide { 3 } else { 6 }) => {
                (if field.row_length.is_some() && random.one_in(2) { Stroke(true) } else { Words }, Outlier::None)
            }
            _ if field.decimals() > 0 && random.one_in(4) => (Boundary, Outlier::None),
            Theme::Plain => {
                if is_symbol && random.one_in(3) {
                    reach = random.pick(&[1, 2]);
                }
                (Uniform, Outlier::None)
            }
            Theme::Shared(pattern) if !is_symbol => (pattern, Outlier::None),
            Theme::Shared(_) | Theme::Mixed => {
                let has_classes = is_wide && alphabet.is_some_and(|alphabet| has_classes(&alphabet.letters));
                let pattern = match () {
                    _ if has_classes && random.one_in(2) => Classes,
                    _ if self.place.rows > 1 && random.one_in(5) => Pattern::for_grid(random),
                    _ if is_symbol => Pattern::for_symbol(random),
                    _ if is_single && random.one_in(boundary_period) => random.pick(&[Boundary, Related]),
                    _ => Pattern::for_number(random),
                };
                (pattern, Outlier::sometimes(!is_single && random.one_in(4), random))
            }
        };
        Style::new(pattern, outlier, reach, self.test, random)
    }
}
