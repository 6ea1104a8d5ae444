// The real name, which is also that of its RoutineMaker, the complex name, and the signature as symbols.hpp describes it.

// LU
ROUTINE(getrf, getrf, "mmalvx")
ROUTINE(getrs, getrs, "Nnmalpalx")
ROUTINE(gesv, gesv, "nmalvalx")
ROUTINE(getri, getri, "nalpwqx")

// Cholesky
ROUTINE(potrf, potrf, "Lnalx")
ROUTINE(potrs, potrs, "Lnmalalx")
ROUTINE(posv, posv, "Lnmalalx")
ROUTINE(potri, potri, "Lnalx")

// Triangular
ROUTINE(trtrs, trtrs, "LNNnmalalx")
ROUTINE(trtri, trtri, "LNnalx")

// Condition estimates
ROUTINE(gecon, gecon, "1nalrvvvx")
ROUTINE(pocon, pocon, "Lnalrvvvx")
ROUTINE(trcon, trcon, "1LNnalvvvx")

// QR
ROUTINE(geqrf, geqrf, "mmalvwqx")
ROUTINE(orgqr, ungqr, "mmmaltwqx")
ROUTINE(ormqr, unmqr, "LNmmmaltalwqx")
ROUTINE(gels, gels, "Nmmmalalwqx")
ROUTINE(geqrt, geqrt, "mmbalalvx")

// Symmetric and Hermitian eigenproblems
ROUTINE(syev, heev, "VLnalvwq*vx")
ROUTINE(syevd, heevd, "VLnalvwq*w*qwqx")
ROUTINE(syevr, heevr, "VALnalrriirvvalvwq*w*qwqx")
ROUTINE(syevx, heevx, "VALnalrriirvvalwq*vvvx")
ROUTINE(sygv, hegv, "iVLnalalvwq*vx")
ROUTINE(sygvd, hegvd, "iVLnalalvwq*w*qwqx")
ROUTINE(sygvx, hegvx, "iVALnalalrriirvvalwq*vvvx")

// General eigenproblems
ROUTINE(geev, geev, "NVnalv'valalwq*vx")

// Singular values and least squares
ROUTINE(gesvd, gesvd, "SSmmalvalalwq*vx")
ROUTINE(gesdd, gesdd, "Smmalvalalwq*vvx")
ROUTINE(gelsd, gelsd, "mmmalalvrvwq*wwx")
