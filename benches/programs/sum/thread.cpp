// The sum, on a thread with a large stack.
#include <pthread.h>

#include <iostream>

void *solve(void *) {
    int n, sum = 0;
    std::cin >> n;
    for (int value; n-- && std::cin >> value;) sum += value;
    std::cout << sum << '\n';
    return nullptr;
}

int main() {
    pthread_attr_t settings;
    pthread_attr_init(&settings);
    pthread_attr_setstacksize(&settings, 256 << 20);
    pthread_t thread;
    pthread_create(&thread, &settings, solve, nullptr);
    pthread_join(thread, nullptr);
}
