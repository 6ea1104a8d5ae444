// The numbers of level 3's cost model. bench-fit fits them to bench/recordings, and rewrites the values here.

// What the CPU BLAS moves, as multiples of an operand's bytes.
NUMBER(packing_real, 1.04)
NUMBER(packing_complex, 1.82)
NUMBER(packing_b_of_gemm, 0.776)
NUMBER(packing_symmetric, 1.4)
NUMBER(packing_triangle_on_each_thread, 0.875)
NUMBER(updating_result, 0.625)
NUMBER(clearing_and_updating_result, 1.74)
// A result that lies in the cores' own caches costs less.
NUMBER(cache_bytes_a_core, 1.35e+06)
NUMBER(share_of_cached_result, 0.787)
// A very thin product streams its operands, with little packing.
NUMBER(thin_size_of_half_the_traffic, 2.91)

// Its threads meet for each panel of the sums. The seconds grow with the square root of their number.
NUMBER(result_elements_a_thread, 263)
NUMBER(meeting_seconds, 3.76e-06)
NUMBER(meeting_seconds_a_term, 2.49e-08)
NUMBER(meeting_seconds_a_term_of_rank_k, 1.09e-07)
NUMBER(meeting_seconds_a_column_of_gemmtr, 1.37e-07)

// The order at which work near the diagonal takes as long as the rest. OpenBLAS has no tuned trsm for AVX-512.
NUMBER(slow_order_of_trsm, 36)
NUMBER(slow_order_of_trsm_with_avx512, 368)
NUMBER(slow_order_factor_in_single, 3.21)
NUMBER(serial_order_of_gemmtr, 295)

// Transfers. A download reads no main memory, and a triangle is copied in short runs.
NUMBER(copying_down, 1.05)
NUMBER(copying_triangle_extra, 0.73)
NUMBER(filling_seconds_a_root_of_bytes, 4.56e-08)
NUMBER(most_overlapped_blocks, 7.23)

// The card.
NUMBER(round_trip_seconds, 3.23e-05)
NUMBER(round_trip_seconds_of_rank_2k, 4.42e-05)
NUMBER(round_trip_seconds_of_symm, 5.81e-05)
NUMBER(seconds_a_row_of_triangle, 1.48e-07)
