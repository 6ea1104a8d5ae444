// The numbers of level 3's cost model: a name, the magnitude from which bench-fit starts, and the value that it writes.

// What the CPU BLAS moves, as multiples of an operand's bytes.
NUMBER(packing_real, 1, 0.463)
NUMBER(packing_complex, 1, 0.702)
NUMBER(packing_b_of_gemm, 1, 0.598)
NUMBER(packing_triangle_on_each_thread, 1, 0.549)
NUMBER(updating_result, 1, 0.654)
// With beta = 0 it clears the result first, which costs little for the part that stays in the cache.
NUMBER(clearing_result, 1, 1.94)
NUMBER(cache_bytes_a_core, 1e+07, 1.25e+07)
// What one thread reads of the others' panels, as multiples of the right factor's bytes.
NUMBER(rows_a_thread, 10, 9.19)
NUMBER(sharing, 1, 0.747)
NUMBER(sharing_in_rank_k, 1, 0.872)
NUMBER(sharing_in_rank_2k, 1, 1.84)

// Its threads meet for each panel of the sums. The seconds grow with the square root of their number.
NUMBER(meeting_seconds, 1e-06, 3.69e-06)
NUMBER(meeting_seconds_a_term, 1e-08, 2.22e-08)
NUMBER(meeting_seconds_a_term_of_rank_k, 1e-07, 6.33e-08)
NUMBER(meeting_seconds_a_column_of_gemmtr, 1e-07, 1.98e-07)

// The order at which work near the diagonal takes as long as the rest. OpenBLAS has no tuned trsm for AVX-512.
NUMBER(slow_order_of_trsm, 100, 73.8)
NUMBER(slow_order_of_trsm_with_avx512, 1e+03, 626)
NUMBER(slow_order_factor_in_single, 10, 2.8)
NUMBER(slow_order_factor_in_complex, 1, 0.47)
NUMBER(serial_order_of_gemmtr, 100, 187)

// Transfers. A download reads no main memory.
NUMBER(copying_down, 1, 0.904)
NUMBER(filling_seconds_a_root_of_bytes, 1e-07, 6.07e-08)
NUMBER(most_overlapped_blocks, 1, 2.05)
// Recorded times rise by a step between this volume and twice as much.
NUMBER(long_transfer_bytes, 1e+07, 2.08e+07)
NUMBER(long_transfer_seconds, 0.001, 0.000865)

// The card.
NUMBER(round_trip_seconds, 0.0001, 1.66e-05)
NUMBER(round_trip_seconds_of_rank_2k, 0.0001, 5.83e-05)
NUMBER(round_trip_seconds_of_symm, 0.0001, 6.3e-05)
NUMBER(seconds_a_row_of_trmm, 1e-07, 3.54e-08)
NUMBER(seconds_a_row_of_trsm, 1e-07, 3.06e-07)
