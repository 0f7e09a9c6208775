days = int(input())
profits = [int(word) for word in input().split()]
print(max(sum(profits[first : last + 1]) for first in range(days) for last in range(first, days)))
