/* Particles fall, and bounce off the floor of the cell that each is in. */
typedef struct {
    float4 position;
    float velocity[3];
    int cell;
    uchar bounces;
} particle;

typedef struct {
    int count;
    float step, gravity;
} settings;

__kernel void fall(settings given, __global const float *floors, __global particle *particles) {
    for (int k = 0; k < WORK; k++) {
        const int i = get_global_id(0) * WORK + k;
        if (i < given.count) {
            particle p = particles[i];
            p.velocity[2] -= given.gravity * given.step;
            if (p.position.z < floors[p.cell]) {
                p.velocity[2] = fabs(p.velocity[2]);
                p.bounces++;
            }
            p.position.xyz += given.step * (float3)(p.velocity[0], p.velocity[1], p.velocity[2]);
            particles[i] = p;
        }
    }
}
