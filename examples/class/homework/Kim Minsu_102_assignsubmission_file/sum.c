// Wrong on purpose: the sum does not fit an int.
#include <stdio.h>

int main(void) {
    int n, sum = 0, number;
    if (scanf("%d", &n) != 1) return 1;
    while (n-- > 0 && scanf("%d", &number) == 1) sum += number;
    printf("%d\n", sum);
}
