// Tells how many numbers there are, gives each when asked, and wants their sum.
#include <fstream>
#include <iostream>
#include <numeric>
#include <vector>

int main(int, char **words) {
    std::ifstream input(words[1]);
    int n, number;
    input >> n;
    std::vector<int> values(n);
    for (int &value : values) input >> value;
    std::cout << n << std::endl;
    for (char kind; std::cin >> kind >> number;) {
        if (kind == '!') return number != std::accumulate(values.begin(), values.end(), 0);
        std::cout << values.at(number) << std::endl;
    }
    return 1;
}
