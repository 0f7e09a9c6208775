"""The sum of the numbers."""

input()
print(sum(map(int, input().split())))
