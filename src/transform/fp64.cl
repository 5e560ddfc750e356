/* The number type of a transform: complex numbers in double precision. complex.cl follows it. */

typedef double real;
typedef double2 num;
