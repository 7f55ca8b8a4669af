/* A strict stand-in for the RKNN matmul runtime. It shares no declaration with perfdb, so that the two
 * check each other. Memory has a CPU copy and a device copy that only syncs join, and any misuse aborts.
 *
 * RKNN_STAND_IN picks a fault:
 *   stale       B is copied when it is bound      frozen      the first B stays for ever
 *   late_stale  B freezes after two runs          swapped     lanes of A are swapped
 *   nan         C turns NAN after two runs        timeout     the third run fails
 *   other_chip  B has other tiles                 no_device   no context can be made
 * Each context that ran adds a line of JSON to the file that RKNN_STAND_IN_LOG names. */
#include <math.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    int32_t m, k, n, type;
    int16_t b_layout, b_quantisation, ac_layout, ac_quantisation;
    char reserved[40];
} Info;

typedef struct {
    char name[256];
    uint32_t rank, dimensions[16], size;
    int32_t type;
} Attribute;

typedef struct {
    void *cpu;
    uint64_t physical;
    int32_t descriptor, offset;
    uint32_t size, flags;
    void *device;
} Memory;

enum { A, B, C };
enum { MAX_CONTEXTS = 64, MAX_DISTINCT = 256, START_UP_RUNS = 3 };

typedef struct {
    Info info;
    Attribute attributes[3];
    Memory *bound[3];
    float *b; /* row-major, as the NPU has it */
    int mask, memories, runs, b_binds, distinct_count;
    double distinct[MAX_DISTINCT]; /* fingerprints of the Bs that it saw */
    pthread_t thread;
} Context;

static Context contexts[MAX_CONTEXTS];
static uint64_t context_count;

#ifndef UNMARKED
void perfdb_stand_in(void) {
}
#endif

static bool fault(const char *name) {
    const char *chosen = getenv("RKNN_STAND_IN");
    return chosen && strcmp(chosen, name) == 0;
}

static void require(bool condition, const char *rule) {
    if (!condition) {
        fprintf(stderr, "RKNN misuse: %s\n", rule);
        abort();
    }
}

static Context *context_of(uint64_t handle) {
    require(handle < context_count && contexts[handle].b, "the context must be live");
    return &contexts[handle];
}

static float half_value(const Memory *memory, int index) {
    const uint16_t half = ((const uint16_t *)memory->device)[index];
    const int exponent = half >> 10 & 31, fraction = half & 1023;
    if (exponent == 31)
        return NAN;
    const int64_t units = exponent ? (int64_t)(1024 + fraction) << (exponent - 1) : fraction;
    return (float)(half >> 15 ? -units : units) * 0x1p-24F;
}

int rknn_matmul_create(uint64_t *handle, const Info *info, Attribute attributes[3]) {
    static const char zeros[sizeof info->reserved];
    if (fault("no_device"))
        return -3;
    require(info->type == 1 && info->b_layout == 1 && info->ac_layout == 1, "FP16 in native layouts");
    require(!info->b_quantisation && !info->ac_quantisation && !memcmp(info->reserved, zeros, sizeof zeros),
            "the other fields must be zero");
    require(info->m > 0 && info->k % 32 == 0 && info->k <= 8192 && info->n % 16 == 0,
            "K and N must fit tiles");
    require(context_count < MAX_CONTEXTS, "too many contexts");
    const uint32_t m = (uint32_t)info->m, k = (uint32_t)info->k, n = (uint32_t)info->n;
    attributes[A] = (Attribute){"A", 3, {k / 8, m, 8}, 2 * m * k, 1};
    attributes[B] = fault("other_chip") ? (Attribute){"B", 4, {n / 8, k / 16, 8, 16}, 2 * k * n, 1}
                                        : (Attribute){"B", 4, {n / 16, k / 32, 16, 32}, 2 * k * n, 1};
    attributes[C] = (Attribute){"C", 3, {n / 4, m, 4}, 4 * m * n, 0};
    *handle = context_count++;
    contexts[*handle] = (Context){.info = *info, .b = calloc((size_t)k * n, sizeof(float))};
    memcpy(context_of(*handle)->attributes, attributes, 3 * sizeof *attributes);
    return 0;
}

int rknn_query(uint64_t handle, int command, char *answer, uint32_t size) {
    require(context_of(handle) && command == 5 && size == 512, "only the versions can be asked for");
    snprintf(answer, 256, "stand-in");
    snprintf(answer + 256, 256, "none");
    return 0;
}

int rknn_matmul_set_core_mask(uint64_t handle, int mask) {
    require(mask == 1 || mask == 2 || mask == 4, "a matmul runs on one core");
    context_of(handle)->mask = mask;
    return 0;
}

Memory *rknn_create_mem(uint64_t handle, uint32_t size) {
    Memory *memory = malloc(sizeof *memory);
    require(memory, "out of memory");
    *memory = (Memory){.cpu = malloc(size), .size = size, .device = malloc(size)};
    require(memory->cpu && memory->device, "out of memory");
    memset(memory->cpu, 0xFF, size); /* NANs, as FP16 and as f32 */
    memset(memory->device, 0xFF, size);
    context_of(handle)->memories++;
    return memory;
}

int rknn_destroy_mem(uint64_t handle, Memory *memory) {
    context_of(handle)->memories--;
    free(memory->cpu);
    free(memory->device);
    free(memory);
    return 0;
}

#ifndef WITHOUT_SYNC
int rknn_mem_sync(uint64_t handle, Memory *memory, int direction) {
    require(context_of(handle) && (direction == 1 || direction == 2), "a sync goes one way");
    memcpy(direction == 1 ? memory->device : memory->cpu, direction == 1 ? memory->cpu : memory->device,
           memory->size);
    return 0;
}
#endif

static void take_b(Context *context) {
    const int rows = context->info.k, columns = context->info.n;
    double fingerprint = 0;
    for (int k = 0; k < rows; k++)
        for (int n = 0; n < columns; n++) {
            const int index = 512 * ((rows / 32) * (n / 16) + k / 32) + 32 * (n % 16) + k % 32;
            fingerprint += context->b[k * columns + n] = half_value(context->bound[B], index);
        }
    for (int i = 0; i < context->distinct_count; i++)
        if (context->distinct[i] == fingerprint)
            return;
    if (context->distinct_count < MAX_DISTINCT)
        context->distinct[context->distinct_count++] = fingerprint;
}

int rknn_matmul_set_io_mem(uint64_t handle, Memory *memory, const Attribute *attribute) {
    Context *context = context_of(handle);
    const int role = attribute->name[0] - 'A';
    require(role >= A && role <= C && !memcmp(attribute, &context->attributes[role], sizeof *attribute),
            "the attribute must be one that the context gave");
    require(memory->size >= attribute->size, "the memory must hold the tensor");
    require(role == C || !memcmp(memory->cpu, memory->device, memory->size), "sync before binding");
    context->bound[role] = memory;
    if (role == B && (context->b_binds++ == 0 || fault("stale")))
        take_b(context);
    return 0;
}

/* After start-up a core keeps to one thread, which no other core uses. */
static void check_thread(Context *context) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static const Context *first_user[5];
    pthread_mutex_lock(&lock);
    if (!first_user[context->mask]) {
        first_user[context->mask] = context;
        context->thread = pthread_self();
    }
    for (int mask = 1; mask <= 4; mask *= 2)
        require(!first_user[mask] ||
                    (pthread_equal(first_user[mask]->thread, pthread_self()) != 0) == (mask == context->mask),
                "each core must have a thread of its own");
    pthread_mutex_unlock(&lock);
}

static void multiply_row(const Context *context, int m, int lane_swap, float start) {
    const Info *info = &context->info;
    float *c = context->bound[C]->device;
    for (int n = 0; n < info->n; n++)
        c[4 * (info->m * (n / 4) + m) + n % 4] = start;
    for (int k = 0; k < info->k; k++) {
        const float a = half_value(context->bound[A], 8 * (info->m * (k / 8) + m) + (k ^ lane_swap) % 8);
        for (int n = 0; n < info->n; n++)
            c[4 * (info->m * (n / 4) + m) + n % 4] += a * context->b[k * info->n + n];
    }
}

int rknn_matmul_run(uint64_t handle) {
    Context *context = context_of(handle);
    require(context->mask && context->bound[A] && context->bound[B] && context->bound[C],
            "choose a core and bind A, B and C before running");
    const bool late = ++context->runs > 2;
    if (context->runs > START_UP_RUNS)
        check_thread(context);
    if (late && fault("timeout"))
        return -2;
    if (!fault("stale") && !fault("frozen") && !(late && fault("late_stale")))
        take_b(context);
    for (int m = 0; m < context->info.m; m++)
        multiply_row(context, m, fault("swapped"), late && fault("nan") ? NAN : 0);
    return 0;
}

int rknn_matmul_destroy(uint64_t handle) {
    Context *context = context_of(handle);
    require(context->memories == 0, "destroy the memory before its context");
    const char *path = getenv("RKNN_STAND_IN_LOG");
    FILE *log = path && context->runs ? fopen(path, "a") : NULL;
    if (log) {
        fprintf(log, "{\"mask\":%d,\"shape\":[%d,%d,%d],\"runs\":%d,\"b_binds\":%d,\"distinct_b\":%d}\n",
                context->mask, context->info.m, context->info.k, context->info.n, context->runs,
                context->b_binds, context->distinct_count);
        fclose(log);
    }
    free(context->b);
    context->b = NULL;
    return 0;
}
