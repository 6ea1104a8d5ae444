// The numbers of level 3's cost model. bench-fit fits them to bench/recordings, and rewrites the values here.

// What the CPU BLAS moves, as multiples of an operand's bytes.
NUMBER(packing_real, 0.462)
NUMBER(packing_complex, 0.719)
NUMBER(packing_b_of_gemm, 0.492)
NUMBER(packing_triangle_on_each_thread, 0.502)
NUMBER(updating_result, 0.541)
// With beta = 0 it clears the result first, which costs little for the part that stays in the cache.
NUMBER(clearing_result, 2.17)
NUMBER(cache_bytes_a_core, 1.3e+07)
// What one thread reads of the others' panels, as multiples of the right factor's bytes.
NUMBER(rows_a_thread, 8.53)
NUMBER(sharing, 0.7)
NUMBER(sharing_in_rank_k, 1)
NUMBER(sharing_in_rank_2k, 1.59)

// Its threads meet for each panel of the sums. The seconds grow with the square root of their number.
NUMBER(meeting_seconds, 3.07e-06)
NUMBER(meeting_seconds_a_term, 2.26e-08)
NUMBER(meeting_seconds_a_term_of_rank_k, 4.64e-08)
NUMBER(meeting_seconds_a_column_of_gemmtr, 1.23e-07)

// The order at which work near the diagonal takes as long as the rest. OpenBLAS has no tuned trsm for AVX-512.
NUMBER(slow_order_of_trsm, 42.6)
NUMBER(slow_order_of_trsm_with_avx512, 502)
NUMBER(slow_order_factor_in_single, 3.52)
NUMBER(slow_order_factor_in_complex, 0.542)
NUMBER(serial_order_of_gemmtr, 282)

// Transfers. A download reads no main memory.
NUMBER(copying_down, 0.82)
NUMBER(filling_seconds_a_root_of_bytes, 5.22e-08)
NUMBER(most_overlapped_blocks, 2.9)
// Recorded times rise by a step between this volume and twice as much.
NUMBER(long_transfer_bytes, 2.1e+07)
NUMBER(long_transfer_seconds, 0.000907)

// The card.
NUMBER(round_trip_seconds, 4.15e-05)
NUMBER(round_trip_seconds_of_rank_2k, 7.63e-05)
NUMBER(round_trip_seconds_of_symm, 8.38e-05)
NUMBER(seconds_a_row_of_trmm, 4.02e-08)
NUMBER(seconds_a_row_of_trsm, 2.74e-07)
