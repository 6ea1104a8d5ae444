% Small integers, so that every product is exact, and sums that need no level-3 routine to check them.
a = randi(9, 90, 80);
b = randi(9, 80, 70);
assert(sum(a * b), sum(a) * b);
assert(double(sum(single(a) * single(b))), sum(a) * b);
assert(sum((a * 1i + 1) * (b + 1i)), sum(a * 1i + 1) * (b + 1i));
assert(sum(a' * a), sum(a') * a);
disp("all right");
