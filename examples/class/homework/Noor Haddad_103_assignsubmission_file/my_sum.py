# Wrong on purpose: it reads one number too many.
n = int(input())
numbers = input().split()
print(sum(int(numbers[i]) for i in range(n + 1)))
