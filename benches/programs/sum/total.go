package main

import (
	"bufio"
	"fmt"
	"os"
)

func main() {
	input := bufio.NewReader(os.Stdin)
	var n, sum, value int
	for fmt.Fscan(input, &n); n > 0; n-- {
		fmt.Fscan(input, &value)
		sum += value
	}
	fmt.Println(sum)
}
