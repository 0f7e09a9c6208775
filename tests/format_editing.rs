//! Edits repair what they break.

use tribunal::format::{Draft, Format, Labels, ValueId};

/// Applies `edit` to the first value called `name`.
fn edited(description: &str, input: &str, name: &str, edit: impl Fn(&mut Draft, ValueId)) -> Option<String> {
    let format = Format::parse(description).unwrap();
    let input = format.read(input.as_bytes()).unwrap();
    let mut draft = input.edit();
    edit(&mut draft, input.places().find(|&place| input.name(place) == name).unwrap());
    draft.finish().map(|input| String::from_utf8(input.bytes().to_vec()).unwrap())
}

#[test]
fn changing_a_value_repairs_those_that_depend_on_it() {
    for (description, input, name, value, expected) in [
        ("l: 1..9, r: l..9", "2 3", "l", 70, Some("9 9\n")),
        ("n: 1..9\na[n]: 1..n", "3\n3 1 2", "n", 2, Some("2\n2 1\n")),
        ("n: 1..9\na[n]: 1..n", "1\n1", "n", 3, Some("3\n1 1 1\n")),
        ("a[2]: 1..9\nb[2 as i]: 1..a[i]", "9 9\n8 8", "a", 2, Some("2 9\n2 8\n")),
        ("repeat 1 choose {\n\"pop\"\n\"push\", x: 4..9\n}", "pop", "the choice", 1, Some("push 4\n")),
        ("a[2]: 1..9 distinct", "1 2", "a", 2, None),
        ("n: 1..1e18\nrepeat n { a[0]: 1 }", "1\n\n", "n", i64::MAX, None),
    ] {
        let result = edited(description, input, name, |draft, place| draft.set(place, value));
        assert_eq!(result.as_deref(), expected, "{description}");
    }
}

#[test]
fn inserting_grows_every_list_that_shares_the_count() {
    for (description, input, name, expected) in [
        ("n: 1..9\na[n]: 1..9 sorted\ns: string(n, \"ab\")", "2\n4 7\nba", "n", "3\n4 4 7\nbba\n"),
        ("n: 1..9\np[n]: 1..n distinct", "2\n2 1", "n", "3\n2 1 3\n"),
        ("n: 1..9\ntree(n) { u, v }", "2\n2 1", "n", "3\n2 1\n1 3\n"),
        ("t: 1..9\nrepeat t { k: 1..9, a[k]: 1..9 }", "2\n2 5 6\n1 7", "t", "3\n2 5 6\n2 5 6\n1 7\n"),
        ("s: string(0..9, \"a-z\")", "\n", "the length of s", "a\n"),
    ] {
        let result = edited(description, input, name, |draft, count| draft.insert(count, 0));
        assert_eq!(result.as_deref(), Some(expected), "{description}");
    }
}

#[test]
fn deleting_treats_labels_as_asked() {
    let (description, input) = ("n: 1..9, q: 1..9\na[n]: 1..9\nrepeat q { x: 1..n }", "4 2\n5 6 7 8\n2\n3");
    for (labels, expected) in
        [(Labels::Merge, "3 2\n5 7 8\n1\n2\n"), (Labels::Drop, "3 1\n5 7 8\n2\n"), (Labels::Keep, "3 2\n5 7 8\n2\n3\n")]
    {
        let result = edited(description, input, "n", |draft, count| draft.delete(count, 1..2, labels));
        assert_eq!(result.as_deref(), Some(expected), "{labels:?}");
    }
}
