//! The one rule of case folders: an input and an answer belong together if their paths are the
//! same but for the words that say which is which. The closest match comes first.

use std::collections::BTreeMap;

use super::names::{Cut, FileRole, Name};

/// Files are named by their position.
#[derive(Default)]
pub struct Pairing {
    pub pairs: Vec<Pair>,
    /// Two files that fit the same place in a case equally well.
    pub ties: Vec<[usize; 2]>,
    pub unpaired: Vec<usize>,
}

pub struct Pair {
    pub name: String,
    pub input: usize,
    pub answer: usize,
    /// Other answers, such as a program's `1.out` beside `1.ans`.
    pub outranked: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct FileWithRole {
    role: FileRole,
    file: usize,
}

pub fn pair(names: &[Name]) -> Pairing {
    let mut pairing = Pairing::default();
    let mut is_taken = vec![false; names.len()];
    for cut in Cut::CLOSEST_FIRST {
        let mut by_key = BTreeMap::<String, Vec<FileWithRole>>::new();
        for (file, name) in names.iter().enumerate().filter(|(file, _)| !is_taken[*file]) {
            for reading in name.readings(cut) {
                by_key.entry(reading.key).or_default().push(FileWithRole { role: reading.role, file });
            }
        }
        for (key, mut candidates) in by_key {
            candidates.retain(|candidate| !is_taken[candidate.file]);
            candidates.sort();
            candidates.dedup();
            let (inputs, answers) = candidates.split_at(candidates.partition_point(|found| found.role.is_input()));
            let (Some(input), Some((answer, outranked))) = (inputs.last(), answers.split_last()) else { continue };
            if answers.iter().any(|answer| answer.file == input.file) {
                continue;
            }
            for taken in answers.iter().chain([input]) {
                is_taken[taken.file] = true;
            }
            pairing.ties.extend(tie(inputs).or(tie(answers)));
            pairing.pairs.push(Pair {
                name: if matches!(cut, Cut::Everything) { names[input.file].case_name() } else { key },
                input: input.file,
                answer: answer.file,
                outranked: outranked.iter().map(|other| other.file).collect(),
            });
        }
    }
    pairing.unpaired = (0..names.len()).filter(|&file| !is_taken[file]).collect();
    pairing
}

fn tie(sorted: &[FileWithRole]) -> Option<[usize; 2]> {
    match sorted {
        [.., second, best] if second.role == best.role => Some([second.file, best.file]),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each line is an input, its answer and the case's name.
    const LAYOUTS: &[&str] = &[
        "x.in|x.out|x",
        "x.IN.txt|x.Ans|x",
        "3/input.txt|3/output.txt|3",
        "input_07.txt|ans07.txt|07",
        "input/1.in|input/1.out|input/1",
        "in/1.txt|out/1.txt|1",
        "A/in/1.in|A/out/1.in|A/1.in",
        "inputs/t1.in|expected/t1.out|t1",
        "test_input/1|test_output/1|test/1",
        "input/input0.txt|output/output0.txt|0",
        "1.in|out/1.out|1",
        "tests/01|tests/01.a|tests/01",
        "5.dat|5.ans|5",
        "input1.dat|output1.dat|1",
        "1.txt|1_ans.txt|1",
        "1.in|1.in.out|1",
        "task.in.1a|task.out.1a|task.1a",
        "task.in3|task.ou3|task3",
        "TASK.I07|TASK.O07|TASK07",
        "I.2|O.2|2",
        "sampleInput2.txt|sampleOutput2.txt|sample2",
        "bigin/testinput.txt|bigin/testoutput.txt|bigin/test",
        "input-1.txt|expected_output-1.txt|1",
        "in1.txt|result1.txt|1",
        "Case01.in|case1.OUT|Case01",
        "예제입력1.txt|예제출력1.txt|예제1",
        "入力例 1.txt|出力例 1.txt|例 1",
        "in/no.txt|out/no.txt|no;in/no_answer.txt|out/no_answer.txt|no_answer",
        "in/big_input.in|out/big_input.out|big_input;in/big_output.in|out/big_output.out|big_output",
        "in_order_input.txt|in_order_output.txt|in_order",
        "input_a.txt|output_a.txt|a;input_i.txt|output_i.txt|i;input_o.txt|output_o.txt|o",
        "1.in|1.out|1;01.in|01.out|01;a.in|a.out|a;A.in|A.out|A",
        "no_answer/input.txt|no_answer/output.txt|no_answer",
    ];

    #[test]
    fn paths_that_differ_only_in_their_role_are_paired() {
        for layout in LAYOUTS {
            let mut wanted: Vec<_> = layout.split(';').collect();
            let paths: Vec<_> = wanted.iter().flat_map(|case| case.split('|').take(2)).collect();
            let pairing = pair(&paths.iter().map(|path| Name::new(path)).collect::<Vec<_>>());
            let show = |pair: &Pair| format!("{}|{}|{}", paths[pair.input], paths[pair.answer], pair.name);
            let mut found: Vec<_> = pairing.pairs.iter().map(show).collect();
            found.sort();
            wanted.sort();
            assert_eq!(found, wanted);
            assert!(pairing.ties.is_empty(), "{layout}");
        }
    }

    #[test]
    fn other_paths_are_not() {
        for paths in [
            ["1_1.in", "11.out"],
            ["point_in.in", "point_out.in"],
            ["x.in", "x_out.in"],
            ["input_i.txt", "input_a.txt"],
            ["1.txt", "1a.txt"],
            ["a/1.in", "b/1.out"],
            ["main.txt", "maout.txt"],
        ] {
            assert!(pair(&paths.map(Name::new)).pairs.is_empty(), "{paths:?}");
        }
    }
}
