/* CLBlast's C and C++ names for each routine. The latter are mangled by the Itanium ABI.
 *
 * A routine has its C name, its mangled C++ name, what its template is instantiated with (the
 * element type, that of its real part, or both), and its mangled parameters before the queue. There
 * m is size_t, T_ and T0_ are the template's arguments, and PK makes a pointer to const. A type
 * that has appeared before is written as a number: S(4) is S4_, or S6_ where std::complex has taken
 * two numbers. tests/compat/clblast_exports.sh compares the results with CLBlast's own. */
#ifndef COMPAT_CLBLAST_SYMBOLS_H
#define COMPAT_CLBLAST_SYMBOLS_H

/* clang-format off */
#define CXX_LAYOUT "NS_6LayoutE"
#define CXX_SIDE   "NS_4SideE"
#define CXX_UPLO   "NS_8TriangleE"
#define CXX_OP     "NS_9TransposeE"
#define CXX_DIAG   "NS_8DiagonalE"
#define CXX_MODE   "NS_10KernelModeE"
#define CXX_MEM    "P7_cl_mem"
#define CXX_QUEUE  "PP17_cl_command_queue"
#define CXX_EVENT  "PP9_cl_event"

/* S(n), without and with std::complex among the template's arguments. */
#define CXX_SEEN(n) CXX_SEEN_##n(CXX_FIRST)
#define CXX_SEEN_COMPLEX(n) CXX_SEEN_##n(CXX_SECOND)
#define CXX_FIRST(a, b) a
#define CXX_SECOND(a, b) b
#define CXX_SEEN_2(F) F("S2_", "S4_")
#define CXX_SEEN_3(F) F("S3_", "S5_")
#define CXX_SEEN_4(F) F("S4_", "S6_")
#define CXX_SEEN_5(F) F("S5_", "S7_")
#define CXX_SEEN_6(F) F("S6_", "S8_")
#define CXX_SEEN_7(F) F("S7_", "S9_")
#define CXX_SEEN_8(F) F("S8_", "SA_")
#define CXX_SEEN_9(F) F("S9_", "SB_")
#define CXX_SEEN_10(F) F("SA_", "SC_")

/* For each precision: its S, its mangled element, and its mangled real part. */
#define CXX_TYPES_h CXX_SEEN, "t", "t"
#define CXX_TYPES_s CXX_SEEN, "f", "f"
#define CXX_TYPES_d CXX_SEEN, "d", "d"
#define CXX_TYPES_c CXX_SEEN_COMPLEX, "St7complexIfE", "f"
#define CXX_TYPES_z CXX_SEEN_COMPLEX, "St7complexIdE", "d"

#define CLBLAST_NAMES_rotg(S) rotg, "4Rotg", element, CXX_MEM "m" S(3) "m" S(3) "m" S(3) "m"
#define CLBLAST_NAMES_rotmg(S) rotmg, "5Rotmg", element, \
    CXX_MEM "m" S(3) "m" S(3) "m" S(3) "m" S(3) "m"
#define CLBLAST_NAMES_rot(S) rot, "3Rot", element, "m" CXX_MEM "mm" S(3) "mmT_" S(4)
#define CLBLAST_NAMES_rotm(S) rotm, "4Rotm", element, "m" CXX_MEM "mm" S(3) "mm" S(3) "m"
#define CLBLAST_NAMES_swap(S) swap, "4Swap", element, "m" CXX_MEM "mm" S(3) "mm"
#define CLBLAST_NAMES_scal(S) scal, "4Scal", element, "mT_" CXX_MEM "mm"
#define CLBLAST_NAMES_copy(S) copy, "4Copy", element, "m" CXX_MEM "mm" S(3) "mm"
#define CLBLAST_NAMES_axpy(S) axpy, "4Axpy", element, "mT_" CXX_MEM "mm" S(4) "mm"
#define CLBLAST_NAMES_dot(S) dot, "3Dot", element, "m" CXX_MEM "m" S(3) "mm" S(3) "mm"
#define CLBLAST_NAMES_dotu(S) dotu, "4Dotu", element, "m" CXX_MEM "m" S(3) "mm" S(3) "mm"
#define CLBLAST_NAMES_dotc(S) dotc, "4Dotc", element, "m" CXX_MEM "m" S(3) "mm" S(3) "mm"
#define CLBLAST_NAMES_nrm2(S) nrm2, "4Nrm2", element, "m" CXX_MEM "m" S(3) "mm"
#define CLBLAST_NAMES_asum(S) asum, "4Asum", element, "m" CXX_MEM "m" S(3) "mm"
#define CLBLAST_NAMES_sum(S) sum, "3Sum", element, "m" CXX_MEM "m" S(3) "mm"
#define CLBLAST_NAMES_amax(S) amax, "4Amax", element, "m" CXX_MEM "m" S(3) "mm"
#define CLBLAST_NAMES_amin(S) amin, "4Amin", element, "m" CXX_MEM "m" S(3) "mm"
#define CLBLAST_NAMES_max(S) max, "3Max", element, "m" CXX_MEM "m" S(3) "mm"
#define CLBLAST_NAMES_min(S) min, "3Min", element, "m" CXX_MEM "m" S(3) "mm"
#define CLBLAST_NAMES_had(S) had, "3Had", element, "mT_" CXX_MEM "mm" S(4) "mm" S(2) S(4) "mm"
#define CLBLAST_NAMES_gemv(S) gemv, "4Gemv", element, \
    CXX_LAYOUT CXX_OP "mmT_" CXX_MEM "mm" S(6) "mm" S(4) S(6) "mm"
#define CLBLAST_NAMES_gbmv(S) gbmv, "4Gbmv", element, \
    CXX_LAYOUT CXX_OP "mmmmT_" CXX_MEM "mm" S(6) "mm" S(4) S(6) "mm"
#define CLBLAST_NAMES_symv(S) symv, "4Symv", element, \
    CXX_LAYOUT CXX_UPLO "mT_" CXX_MEM "mm" S(6) "mm" S(4) S(6) "mm"
#define CLBLAST_NAMES_hemv(S) hemv, "4Hemv", element, \
    CXX_LAYOUT CXX_UPLO "mT_" CXX_MEM "mm" S(6) "mm" S(4) S(6) "mm"
#define CLBLAST_NAMES_sbmv(S) sbmv, "4Sbmv", element, \
    CXX_LAYOUT CXX_UPLO "mmT_" CXX_MEM "mm" S(6) "mm" S(4) S(6) "mm"
#define CLBLAST_NAMES_hbmv(S) hbmv, "4Hbmv", element, \
    CXX_LAYOUT CXX_UPLO "mmT_" CXX_MEM "mm" S(6) "mm" S(4) S(6) "mm"
#define CLBLAST_NAMES_spmv(S) spmv, "4Spmv", element, \
    CXX_LAYOUT CXX_UPLO "mT_" CXX_MEM "m" S(6) "mm" S(4) S(6) "mm"
#define CLBLAST_NAMES_hpmv(S) hpmv, "4Hpmv", element, \
    CXX_LAYOUT CXX_UPLO "mT_" CXX_MEM "m" S(6) "mm" S(4) S(6) "mm"
#define CLBLAST_NAMES_trmv(S) trmv, "4Trmv", element, \
    CXX_LAYOUT CXX_UPLO CXX_OP CXX_DIAG "m" CXX_MEM "mm" S(7) "mm"
#define CLBLAST_NAMES_tbmv(S) tbmv, "4Tbmv", element, \
    CXX_LAYOUT CXX_UPLO CXX_OP CXX_DIAG "mm" CXX_MEM "mm" S(7) "mm"
#define CLBLAST_NAMES_tpmv(S) tpmv, "4Tpmv", element, \
    CXX_LAYOUT CXX_UPLO CXX_OP CXX_DIAG "m" CXX_MEM "m" S(7) "mm"
#define CLBLAST_NAMES_trsv(S) trsv, "4Trsv", element, \
    CXX_LAYOUT CXX_UPLO CXX_OP CXX_DIAG "m" CXX_MEM "mm" S(7) "mm"
#define CLBLAST_NAMES_tbsv(S) tbsv, "4Tbsv", element, \
    CXX_LAYOUT CXX_UPLO CXX_OP CXX_DIAG "mm" CXX_MEM "mm" S(7) "mm"
#define CLBLAST_NAMES_tpsv(S) tpsv, "4Tpsv", element, \
    CXX_LAYOUT CXX_UPLO CXX_OP CXX_DIAG "m" CXX_MEM "m" S(7) "mm"
#define CLBLAST_NAMES_ger(S) ger, "3Ger", element, \
    CXX_LAYOUT "mmT_" CXX_MEM "mm" S(5) "mm" S(5) "mm"
#define CLBLAST_NAMES_geru(S) geru, "4Geru", element, \
    CXX_LAYOUT "mmT_" CXX_MEM "mm" S(5) "mm" S(5) "mm"
#define CLBLAST_NAMES_gerc(S) gerc, "4Gerc", element, \
    CXX_LAYOUT "mmT_" CXX_MEM "mm" S(5) "mm" S(5) "mm"
#define CLBLAST_NAMES_syr(S) syr, "3Syr", element, CXX_LAYOUT CXX_UPLO "mT_" CXX_MEM "mm" S(6) "mm"
#define CLBLAST_NAMES_her(S) her, "3Her", real, CXX_LAYOUT CXX_UPLO "mT_" CXX_MEM "mmS6_mm"
#define CLBLAST_NAMES_spr(S) spr, "3Spr", element, CXX_LAYOUT CXX_UPLO "mT_" CXX_MEM "mm" S(6) "m"
#define CLBLAST_NAMES_hpr(S) hpr, "3Hpr", real, CXX_LAYOUT CXX_UPLO "mT_" CXX_MEM "mmS6_m"
#define CLBLAST_NAMES_syr2(S) syr2, "4Syr2", element, \
    CXX_LAYOUT CXX_UPLO "mT_" CXX_MEM "mm" S(6) "mm" S(6) "mm"
#define CLBLAST_NAMES_her2(S) her2, "4Her2", element, \
    CXX_LAYOUT CXX_UPLO "mT_" CXX_MEM "mm" S(6) "mm" S(6) "mm"
#define CLBLAST_NAMES_spr2(S) spr2, "4Spr2", element, \
    CXX_LAYOUT CXX_UPLO "mT_" CXX_MEM "mm" S(6) "mm" S(6) "m"
#define CLBLAST_NAMES_hpr2(S) hpr2, "4Hpr2", element, \
    CXX_LAYOUT CXX_UPLO "mT_" CXX_MEM "mm" S(6) "mm" S(6) "m"
#define CLBLAST_NAMES_gemm(S) gemm, "4Gemm", element, \
    CXX_LAYOUT CXX_OP S(3) "mmmT_" CXX_MEM "mm" S(6) "mm" S(4) S(6) "mm"
#define CLBLAST_NAMES_symm(S) symm, "4Symm", element, \
    CXX_LAYOUT CXX_SIDE CXX_UPLO "mmT_" CXX_MEM "mm" S(7) "mm" S(5) S(7) "mm"
#define CLBLAST_NAMES_hemm(S) hemm, "4Hemm", element, \
    CXX_LAYOUT CXX_SIDE CXX_UPLO "mmT_" CXX_MEM "mm" S(7) "mm" S(5) S(7) "mm"
#define CLBLAST_NAMES_syrk(S) syrk, "4Syrk", element, \
    CXX_LAYOUT CXX_UPLO CXX_OP "mmT_" CXX_MEM "mm" S(5) S(7) "mm"
#define CLBLAST_NAMES_herk(S) herk, "4Herk", real, \
    CXX_LAYOUT CXX_UPLO CXX_OP "mmT_" CXX_MEM "mmS5_S7_mm"
#define CLBLAST_NAMES_syr2k(S) syr2k, "5Syr2k", element, \
    CXX_LAYOUT CXX_UPLO CXX_OP "mmT_" CXX_MEM "mm" S(7) "mm" S(5) S(7) "mm"
#define CLBLAST_NAMES_her2k(S) her2k, "5Her2k", both, \
    CXX_LAYOUT CXX_UPLO CXX_OP "mmT_" CXX_MEM "mm" S(7) "mmT0_" S(7) "mm"
#define CLBLAST_NAMES_trmm(S) trmm, "4Trmm", element, \
    CXX_LAYOUT CXX_SIDE CXX_UPLO CXX_OP CXX_DIAG "mmT_" CXX_MEM "mm" S(9) "mm"
#define CLBLAST_NAMES_trsm(S) trsm, "4Trsm", element, \
    CXX_LAYOUT CXX_SIDE CXX_UPLO CXX_OP CXX_DIAG "mmT_" CXX_MEM "mm" S(9) "mm"
#define CLBLAST_NAMES_omatcopy(S) omatcopy, "8Omatcopy", element, \
    CXX_LAYOUT CXX_OP "mmT_" CXX_MEM "mm" S(6) "mm"
#define CLBLAST_NAMES_axpy_batched(S) axpyBatched, "11AxpyBatched", element, \
    "mPKT_" CXX_MEM "PKmm" S(6) S(8) "mm"
#define CLBLAST_NAMES_gemm_batched(S) gemmBatched, "11GemmBatched", element, \
    CXX_LAYOUT CXX_OP S(3) "mmmPKT_" CXX_MEM "PKmm" S(8) S(10) "m" S(6) S(8) S(10) "mm"
#define CLBLAST_NAMES_gemm_strided(S) gemmStridedBatched, "18GemmStridedBatched", element, \
    CXX_LAYOUT CXX_OP S(3) "mmmT_" CXX_MEM "mmm" S(6) "mmm" S(4) S(6) "mmmm"
#define CLBLAST_NAMES_im2col(S) im2col, "6Im2col", element, \
    CXX_MODE "mmmmmmmmmmm" CXX_MEM "m" S(4) "m"
#define CLBLAST_NAMES_col2im(S) col2im, "6Col2im", element, \
    CXX_MODE "mmmmmmmmmmm" CXX_MEM "m" S(4) "m"
#define CLBLAST_NAMES_convgemm(S) convgemm, "8Convgemm", element, \
    CXX_MODE "mmmmmmmmmmmmm" CXX_MEM "m" S(4) "m" S(4) "m"
/* clang-format on */

#endif
