// Asks the interactor for each number.
#include <iostream>

int main() {
    int n, sum = 0;
    std::cin >> n;
    for (int at = 0, value; at < n; at++) {
        std::cout << "? " << at << std::endl;
        std::cin >> value;
        sum += value;
    }
    std::cout << "! " << sum << std::endl;
}
