// Up to 8 numbers, from the seed.
#include <stdio.h>
#include <stdlib.h>

int main(int count, char **words) {
    srand(atoi(words[count - 1]));
    int n = rand() % 8 + 1;
    printf("%d\n", n);
    for (int at = 1; at <= n; at++) printf("%d%c", rand() % 100, " \n"[at == n]);
}
