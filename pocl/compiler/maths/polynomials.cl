/* pocl/tests/fit-polynomials prints this file. */

/* (e^x - 1 - x) / x^2. It costs the result 2^-26.1. */
HELPER FLOAT
exp_polynomial (FLOAT x)
{
  FLOAT p = x * 0x1.6d4374p-10f + 0x1.122a04p-7f;
  p = p * x + 0x1.5554fp-5f;
  p = p * x + 0x1.5554acp-3f;
  p = p * x + 0x1p-1f;
  return p;
}

/* (2 atanh(s) / s - 2) / x, for x = s^2. It costs the result 2^-30.2. */
HELPER FLOAT
log_polynomial (FLOAT x)
{
  FLOAT p = x * 0x1.31e036p-2f + 0x1.995ed8p-2f;
  p = p * x + 0x1.55557ap-1f;
  return p;
}

/* (sinh(r) / r - 1) / x, for x = r^2. It costs the result 2^-31.3. */
HELPER FLOAT
sinh_polynomial (FLOAT x)
{
  FLOAT p = x * 0x1.76ac86p-19f + 0x1.a01adp-13f;
  p = p * x + 0x1.1110ecp-7f;
  p = p * x + 0x1.555556p-3f;
  return p;
}

/* (sin(r) / r - 1) / x, for x = r^2. It costs the result 2^-26.7. */
HELPER FLOAT
sin_polynomial (FLOAT x)
{
  FLOAT p = x * -0x1.979d44p-13f + 0x1.1101dcp-7f;
  p = p * x - 0x1.555536p-3f;
  return p;
}

/* (cos(r) - 1 + x / 2) / x^2, for x = r^2. It costs the result 2^-31.6. */
HELPER FLOAT
cos_polynomial (FLOAT x)
{
  FLOAT p = x * 0x1.987646p-16f - 0x1.6c069ep-10f;
  p = p * x + 0x1.55554p-5f;
  return p;
}

/* sin(pi r) / r, less pi as it is rounded, for x = r^2. It costs the result 2^-28.3. */
HELPER FLOAT
sinpi_polynomial (FLOAT x)
{
  FLOAT p = x * -0x1.2da1bap-1f + 0x1.465eeap1f;
  p = p * x - 0x1.4abbbap2f;
  p = p * x - 0x1.a1025ap-24f;
  return p;
}

/* (cos(pi r) - 1) / x, for x = r^2. It costs the result 2^-31.0. */
HELPER FLOAT
cospi_polynomial (FLOAT x)
{
  FLOAT p = x * 0x1.d61e28p-3f - 0x1.55b684p0f;
  p = p * x + 0x1.03c1b6p2f;
  p = p * x - 0x1.3bd3ccp2f;
  return p;
}

/* (asin(r) / r - 1) / x, for x = r^2. It costs the result 2^-27.5. */
HELPER FLOAT
asin_polynomial (FLOAT x)
{
  FLOAT p = x * 0x1.59652cp-5f + 0x1.8c2538p-6f;
  p = p * x + 0x1.74808cp-5f;
  p = p * x + 0x1.3301acp-4f;
  p = p * x + 0x1.5555cap-3f;
  return p;
}

/* (atan(r) / r - 1) / x, for x = r^2. It costs the result 2^-30.3. */
HELPER FLOAT
atan_polynomial (FLOAT x)
{
  FLOAT p = x * -0x1.f0629p-5f + 0x1.b194eap-4f;
  p = p * x - 0x1.23ae5ap-3f;
  p = p * x + 0x1.999128p-3f;
  p = p * x - 0x1.555548p-2f;
  return p;
}

/* x^(-1/3). It costs the result 2^-17.4. */
HELPER FLOAT
inverse_cbrt_polynomial (FLOAT x)
{
  FLOAT p = x * -0x1.1516e4p-6f + 0x1.3dfdc4p-3f;
  p = p * x - 0x1.30e4cep-1f;
  p = p * x + 0x1.3d854ap0f;
  p = p * x - 0x1.9043b6p0f;
  p = p * x + 0x1.c7c512p0f;
  return p;
}

/* erf(r) / r - 1, for x = r^2. It costs the result 2^-29.5. */
HELPER FLOAT
small_erf_polynomial (FLOAT x)
{
  FLOAT p = x * 0x1.4c2f4cp-14f - 0x1.a5099ep-11f;
  p = p * x + 0x1.542deep-8f;
  p = p * x - 0x1.b7fe8ep-6f;
  p = p * x + 0x1.ce2d5p-4f;
  p = p * x - 0x1.81274p-2f;
  p = p * x + 0x1.06eba8p-3f;
  return p;
}

/* ln(erfc(r)) + r^2, for x = r - 1. It costs the result 2^-29.3. */
HELPER FLOAT
large_erf_polynomial (FLOAT x)
{
  FLOAT p = x * 0x1.910898p-13f - 0x1.e46fa4p-10f;
  p = p * x + 0x1.451a06p-7f;
  p = p * x - 0x1.542114p-5f;
  p = p * x + 0x1.414df6p-3f;
  p = p * x - 0x1.4726bcp-1f;
  p = p * x - 0x1.b2ff7ep-1f;
  return p;
}

/* (r + 4) erfc(r) e^(r^2), for x = (r - 4) / (r + 4). It costs the result 2^-24.5. */
HELPER FLOAT
erfc_polynomial (FLOAT x)
{
  FLOAT square = x * x;
  FLOAT odd = square * 0x1.8866bp-10f - 0x1.b652b6p-6f;
  odd = odd * square - 0x1.6469b6p-3f;
  odd = odd * square - 0x1.14ea0ap-1f;
  odd = odd * square - 0x1.f3fe36p-1f;
  FLOAT even = square * 0x1.e3c524p-8f + 0x1.367d38p-4f;
  even = even * square + 0x1.52dfb8p-2f;
  even = even * square + 0x1.8be19p-1f;
  return (even * x + odd) * x + 0x1.18932cp0f;
}

/* (1 / gamma(1 + x) - 1) / x. It costs the result 2^-26.8. */
HELPER FLOAT
inverse_gamma_polynomial (FLOAT x)
{
  FLOAT p = x * -0x1.209eecp-10f + 0x1.d1d40cp-8f;
  p = p * x - 0x1.3b9d0cp-7f;
  p = p * x - 0x1.598a68p-5f;
  p = p * x + 0x1.551268p-3f;
  p = p * x - 0x1.5817bep-5f;
  p = p * x - 0x1.4fcf4p-1f;
  p = p * x + 0x1.2788dp-1f;
  return p;
}

/* r times what Stirling's formula lacks of lgamma(r), for x = 1 / r^2. It costs the result 2^-32.2. */
HELPER FLOAT
stirling_polynomial (FLOAT x)
{
  FLOAT p = x * -0x1.6b2dbp-9f + 0x1.555552p-4f;
  return p;
}

/* (e^x - 1 - x) / x^2. It costs the result 2^-55.6. */
HELPER DOUBLE
exp_polynomial (DOUBLE x)
{
  DOUBLE square = x * x;
  DOUBLE odd = square * 0x1.af5f4634e9c09p-26 + 0x1.71ddf801a6be8p-19;
  odd = odd * square + 0x1.a01a01b008247p-13;
  odd = odd * square + 0x1.111111110f64dp-7;
  odd = odd * square + 0x1.5555555555559p-3;
  DOUBLE even = square * 0x1.28a2b67e68166p-22 + 0x1.a019a67c7a66ep-16;
  even = even * square + 0x1.6c16c17f39dd6p-10;
  even = even * square + 0x1.55555555520eep-5;
  return (even * x + odd) * x + 0x1.0000000000005p-1;
}

/* (2 atanh(s) / s - 2) / x, for x = s^2. It costs the result 2^-59.5. */
HELPER DOUBLE
log_polynomial (DOUBLE x)
{
  DOUBLE p = x * 0x1.2f0cdda2299cfp-3 + 0x1.39a0e971ef9a9p-3;
  p = p * x + 0x1.746647fdffceap-3;
  p = p * x + 0x1.c71c51d6a474p-3;
  p = p * x + 0x1.249249423af78p-2;
  p = p * x + 0x1.999999997f73dp-2;
  p = p * x + 0x1.5555555555594p-1;
  return p;
}

/* (2 atanh(s) / s - 2 - 2 x / 3) / x^2, for x = s^2. It costs the result 2^-66.2. */
HELPER DOUBLE
wide_log_polynomial (DOUBLE x)
{
  DOUBLE p = x * 0x1.0e595775fc35dp-3 + 0x1.0f7d44ee4126p-3;
  p = p * x + 0x1.3b1f0bca8d339p-3;
  p = p * x + 0x1.745ce9203e282p-3;
  p = p * x + 0x1.c71c722fe7e7dp-3;
  p = p * x + 0x1.2492492455c51p-2;
  p = p * x + 0x1.9999999999b45p-2;
  return p;
}

/* (sinh(r) / r - 1) / x, for x = r^2. It costs the result 2^-61.5. */
HELPER DOUBLE
sinh_polynomial (DOUBLE x)
{
  DOUBLE p = x * 0x1.b52e61175a1d4p-41 + 0x1.6118e07ffded2p-33;
  p = p * x + 0x1.ae646b4b21f1bp-26;
  p = p * x + 0x1.71de3a4058655p-19;
  p = p * x + 0x1.a01a01a0318c3p-13;
  p = p * x + 0x1.111111111104p-7;
  p = p * x + 0x1.5555555555556p-3;
  return p;
}

/* (sin(r) / r - 1) / x, for x = r^2. It costs the result 2^-57.9. */
HELPER DOUBLE
sin_polynomial (DOUBLE x)
{
  DOUBLE p = x * 0x1.5d8fb657f9574p-33 - 0x1.ae5e5978f6edep-26;
  p = p * x + 0x1.71de35650636cp-19;
  p = p * x - 0x1.a01a019bf8206p-13;
  p = p * x + 0x1.111111110f77ep-7;
  p = p * x - 0x1.5555555555548p-3;
  return p;
}

/* (cos(r) - 1 + x / 2) / x^2, for x = r^2. It costs the result 2^-64.0. */
HELPER DOUBLE
cos_polynomial (DOUBLE x)
{
  DOUBLE p = x * -0x1.8fa9a5f79245bp-37 + 0x1.1ee9e17ca1e71p-29;
  p = p * x - 0x1.27e4f7f9104a7p-22;
  p = p * x + 0x1.a01a019c97a04p-16;
  p = p * x - 0x1.6c16c16c1504cp-10;
  p = p * x + 0x1.555555555554bp-5;
  return p;
}

/* sin(pi r) / r, less pi as it is rounded, for x = r^2. It costs the result 2^-58.1. */
HELPER DOUBLE
sinpi_polynomial (DOUBLE x)
{
  DOUBLE p = x * 0x1.e3f1e71ed341cp-12 - 0x1.e3006ca49ceefp-8;
  p = p * x + 0x1.50782fd419e74p-4;
  p = p * x - 0x1.32d2cce2df1bcp-1;
  p = p * x + 0x1.466bc6775878ep1;
  p = p * x - 0x1.4abbce625be41p2;
  p = p * x + 0x1.03995b0698a9ep-53;
  return p;
}

/* (cos(pi r) - 1) / x, for x = r^2. It costs the result 2^-61.2. */
HELPER DOUBLE
cospi_polynomial (DOUBLE x)
{
  DOUBLE p = x * -0x1.b14b5b3de0d19p-14 + 0x1.f9c840cb5747p-10;
  p = p * x - 0x1.a6d1e6b52f412p-6;
  p = p * x + 0x1.e1f5067b057f8p-3;
  p = p * x - 0x1.55d3c7e3c2d7bp0;
  p = p * x + 0x1.03c1f081b5a65p2;
  p = p * x - 0x1.3bd3cc9be45dep2;
  return p;
}

/* (asin(r) / r - 1) / x, for x = r^2. It costs the result 2^-55.8. */
HELPER DOUBLE
asin_polynomial (DOUBLE x)
{
  DOUBLE square = x * x;
  DOUBLE odd = square * 0x1.04fbc67cdbda1p-5 + 0x1.3f20bef217577p-6;
  odd = odd * square + 0x1.8e9fc26940bb2p-7;
  odd = odd * square + 0x1.1c6ba0146a008p-6;
  odd = odd * square + 0x1.f1c72c11eeafep-6;
  odd = odd * square + 0x1.333333336e26dp-4;
  DOUBLE even = square * -0x1.08868a923d7cdp-6 + 0x1.ad039c008b9f5p-8;
  even = even * square + 0x1.c70301f298704p-7;
  even = even * square + 0x1.6e89f85557e58p-6;
  even = even * square + 0x1.6db6db42dc67cp-5;
  return (even * x + odd) * x + 0x1.555555555538fp-3;
}

/* (atan(r) / r - 1) / x, for x = r^2. It costs the result 2^-59.3. */
HELPER DOUBLE
atan_polynomial (DOUBLE x)
{
  DOUBLE square = x * x;
  DOUBLE odd = square * 0x1.379c388708678p-5 + 0x1.df09a0758aedcp-5;
  odd = odd * square + 0x1.3b110ee4d2448p-4;
  odd = odd * square + 0x1.c71c70dfc90cbp-4;
  odd = odd * square + 0x1.99999999954eap-3;
  DOUBLE even = square * -0x1.24f310f67bee2p-6 - 0x1.9cbac9bcc0fc3p-5;
  even = even * square - 0x1.10eb4d3051e8bp-4;
  even = even * square - 0x1.745cf83af34f6p-4;
  even = even * square - 0x1.249249229af2fp-3;
  return (even * x + odd) * x - 0x1.555555555553bp-2;
}

/* x^(-1/3). It costs the result 2^-17.4. */
HELPER DOUBLE
inverse_cbrt_polynomial (DOUBLE x)
{
  DOUBLE p = x * -0x1.1516cf3239728p-6 + 0x1.3dfdb233bdb6ap-3;
  p = p * x - 0x1.30e4c3022a31dp-1;
  p = p * x + 0x1.3d8543e0c1ce7p0;
  p = p * x - 0x1.9043b2c9de75cp0;
  p = p * x + 0x1.c7c511449a9f4p0;
  return p;
}

/* erf(r) / r - 1, for x = r^2. It costs the result 2^-55.9. */
HELPER DOUBLE
small_erf_polynomial (DOUBLE x)
{
  DOUBLE square = x * x;
  DOUBLE odd = square * -0x1.abe1004c263f1p-31 - 0x1.5c08c58c8dedp-23;
  odd = odd * square - 0x1.f4ca4de40ff53p-17;
  odd = odd * square - 0x1.c02db035571f1p-11;
  odd = odd * square - 0x1.b82ce311f49a9p-6;
  odd = odd * square - 0x1.812746b0379b4p-2;
  DOUBLE even = square * 0x1.d7298f0290a9p-27 + 0x1.b97ffcd589cc3p-20;
  even = even * square + 0x1.f9a2ba5a675fap-14;
  even = even * square + 0x1.565bccf8bd912p-8;
  even = even * square + 0x1.ce2f21a040a5ep-4;
  return (even * x + odd) * x + 0x1.06eba8214db68p-3;
}

/* ln(erfc(r)) + r^2, for x = r - 1. It costs the result 2^-55.9. */
HELPER DOUBLE
large_erf_polynomial (DOUBLE x)
{
  DOUBLE square = x * x;
  DOUBLE odd = square * -0x1.4c91676f887adp-38 - 0x1.625fb91eb0f62p-30;
  odd = odd * square - 0x1.190e89058c3bdp-25;
  odd = odd * square + 0x1.bf65128c0820bp-23;
  odd = odd * square + 0x1.44b16c5327637p-17;
  odd = odd * square + 0x1.b9376640bfe56p-16;
  odd = odd * square - 0x1.033f58085940ep-9;
  odd = odd * square - 0x1.5477f09912c32p-5;
  odd = odd * square - 0x1.4726c001b0824p-1;
  DOUBLE even = square * 0x1.ff695919a111p-34 + 0x1.1eb78b9e90574p-27;
  even = even * square + 0x1.e2bef404235fap-25;
  even = even * square - 0x1.1ed0eb75f5024p-19;
  even = even * square - 0x1.c863e42e83954p-16;
  even = even * square + 0x1.f1afd234551b2p-13;
  even = even * square + 0x1.48c9d36868f1ep-7;
  even = even * square + 0x1.4150fb975190bp-3;
  return (even * x + odd) * x - 0x1.b2ff7e4f54543p-1;
}

/* (r + 4) erfc(r) e^(r^2), for x = (r - 4) / (r + 4). It costs the result 2^-53.9. */
HELPER DOUBLE
erfc_polynomial (DOUBLE x)
{
  DOUBLE square = x * x;
  DOUBLE odd = square * -0x1.861454a67da94p-29 + 0x1.53e12529ec598p-27;
  odd = odd * square - 0x1.76d841d87cbdbp-24;
  odd = odd * square + 0x1.809c3d19055bcp-20;
  odd = odd * square - 0x1.3c7f9342d1622p-16;
  odd = odd * square + 0x1.72ce4326d72d6p-13;
  odd = odd * square - 0x1.269b60796a6b9p-12;
  odd = odd * square - 0x1.b00c0525b7b92p-6;
  odd = odd * square - 0x1.645fd8a4c955ap-3;
  odd = odd * square - 0x1.14eacb1ad01a2p-1;
  odd = odd * square - 0x1.f3fe31ecb49c3p-1;
  DOUBLE even = square * -0x1.deee5a4713984p-27 + 0x1.0bf354b9413acp-23;
  even = even * square - 0x1.c7ef6bee8976dp-21;
  even = even * square + 0x1.3b3c943411c47p-18;
  even = even * square - 0x1.e81af2c7366e6p-19;
  even = even * square - 0x1.dd28281eb5cb2p-12;
  even = even * square + 0x1.908f46d26ae2bp-8;
  even = even * square + 0x1.38dbd2c9673e8p-4;
  even = even * square + 0x1.52cac2370e4fbp-2;
  even = even * square + 0x1.8be202d26c759p-1;
  return (even * x + odd) * x + 0x1.18932bf08e154p0;
}

/* (1 / gamma(1 + x) - 1) / x. It costs the result 2^-54.2. */
HELPER DOUBLE
inverse_gamma_polynomial (DOUBLE x)
{
  DOUBLE square = x * x;
  DOUBLE odd = square * -0x1.af6155e2bd02bp-23 - 0x1.5028bc6785cecp-20;
  odd = odd * square + 0x1.0c8aa84738adep-13;
  odd = odd * square - 0x1.3171136ad5845p-10;
  odd = odd * square - 0x1.3b4af28379cb7p-7;
  odd = odd * square + 0x1.5512320b43977p-3;
  odd = odd * square - 0x1.4fcf4026afa2bp-1;
  DOUBLE even = square * 0x1.316bfa7e7fef6p-20 - 0x1.51d53619659b8p-16;
  even = even * square - 0x1.c364db768fa02p-13;
  even = even * square + 0x1.d919c510859aap-8;
  even = even * square - 0x1.59af103c16cfap-5;
  even = even * square - 0x1.5815e8fa27684p-5;
  return (even * x + odd) * x + 0x1.2788cfc6fb619p-1;
}

/* r times what Stirling's formula lacks of lgamma(r), for x = 1 / r^2. It costs the result 2^-58.6. */
HELPER DOUBLE
stirling_polynomial (DOUBLE x)
{
  DOUBLE p = x * 0x1.a6e132fbd7558p-11 - 0x1.37f32b6074057p-11;
  p = p * x + 0x1.a019e8a7ccafbp-11;
  p = p * x - 0x1.6c16c16a1de4ep-9;
  p = p * x + 0x1.555555555553fp-4;
  return p;
}
