// Right, and slow: it tries every run.
fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    let profits: Vec<i64> = input.split_whitespace().skip(1).map(|word| word.parse().unwrap()).collect();
    let mut best = i64::MIN;
    for first in 0..profits.len() {
        let mut total = 0;
        for profit in &profits[first..] {
            total += profit;
            best = best.max(total);
        }
    }
    println!("{best}");
}
