% Times A*B after a first call, and checks it. ORDER and TYPES are variables of the environment.
order = str2double(getenv("ORDER"));
for type = strsplit(getenv("TYPES"))
  a = rand(order, type{1});
  b = rand(order, type{1});
  c = a * b;
  seconds = [];
  do
    tic;
    c = a * b;
    seconds(end + 1) = toc;
  until numel(seconds) == 5 || sum(seconds) > 1
  assert(sum(c, "double"), sum(a, "double") * double(b), -1000 * eps(type{1}));
  printf("%s A*B\t%.6f\n", type{1}, median(seconds));
end
