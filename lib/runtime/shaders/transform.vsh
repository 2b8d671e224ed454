// Takes the position r0 and the normal r1 through the matrix whose columns are r7, r8 and r9.
// The normal goes by the cofactors, which suits any scale, and comes out as a unit vector.
dp4 r2.x, r0, r7
dp4 r2.y, r0, r8
dp4 r2.z, r0, r9
mov r0.xyz, r2
crs r3.xyz, r8, r9
dp3 r2.x, r1, r3
dp3 r2.w, r7, r3
crs r3.xyz, r9, r7
dp3 r2.y, r1, r3
crs r3.xyz, r7, r8
dp3 r2.z, r1, r3
sge r2.w, r2.w, c23.x
mad r2.w, r2.w, c23.z, -c23.y
mul r2.xyz, r2, r2.w
nrm r1.xyz, r2
