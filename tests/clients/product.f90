program product
  double precision :: a(2, 2) = reshape([1, 2, 3, 4], [2, 2]), c(2, 2)
  call dgemm('N', 'N', 2, 2, 2, 1d0, a, 2, a, 2, 0d0, c, 2)
  if (any(c /= reshape([7, 10, 15, 22], [2, 2]))) error stop
end program
