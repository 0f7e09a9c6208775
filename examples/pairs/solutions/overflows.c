// Wrong on purpose: the count does not fit an int.
#include <stdio.h>

static int seen[1000001];

int main(void) {
    int n, number;
    int pairs = 0;
    if (scanf("%d", &n) != 1) return 1;
    while (n-- > 0 && scanf("%d", &number) == 1) pairs += seen[number]++;
    printf("%d\n", pairs);
}
