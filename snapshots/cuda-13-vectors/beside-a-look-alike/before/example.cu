double4 origin = make_double4(0, 0, 0, 1);

float4 stays;
