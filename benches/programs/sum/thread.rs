//! The sum, on a thread with a large stack.

fn solve() {
    let text = std::io::read_to_string(std::io::stdin()).unwrap();
    println!("{}", text.split_whitespace().skip(1).map(|word| word.parse::<i32>().unwrap()).sum::<i32>());
}

fn main() {
    std::thread::Builder::new().stack_size(256 << 20).spawn(solve).unwrap().join().unwrap();
}
