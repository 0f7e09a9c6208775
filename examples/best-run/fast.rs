// Wrong on purpose: it allows a run of no days.
fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    let (mut best, mut ending_here) = (0i64, 0i64);
    for word in input.split_whitespace().skip(1) {
        let profit: i64 = word.parse().unwrap();
        ending_here = profit.max(ending_here + profit);
        best = best.max(ending_here);
    }
    println!("{best}");
}
