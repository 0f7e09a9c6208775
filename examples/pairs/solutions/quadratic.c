// Slow on purpose: it tries every pair.
#include <stdio.h>

static int a[300000];

int main(void) {
    int n;
    long long pairs = 0;
    if (scanf("%d", &n) != 1) return 1;
    for (int j = 0; j < n && scanf("%d", &a[j]) == 1; j++)
        for (int i = 0; i < j; i++) pairs += a[i] == a[j];
    printf("%lld\n", pairs);
}
