#include <algorithm>
#include <climits>
#include <cstdio>

int main() {
    int days;
    std::scanf("%d", &days);
    long long best = LLONG_MIN, ending_here = 0;
    for (long long profit; days-- > 0 && std::scanf("%lld", &profit) == 1;) {
        ending_here = std::max(ending_here + profit, profit);
        best = std::max(best, ending_here);
    }
    std::printf("%lld\n", best);
}
