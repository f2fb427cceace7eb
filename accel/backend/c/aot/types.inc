/* Why a call failed. */
typedef struct @_failure {
    const char *file; /* or NULL */
    int line;
    char message[256];
} @_failure;

/* All of it is optional: zero is the default. */
typedef struct @_options {
    /* Must call work(job, i) once for each i in [0, workers), on any threads, and return when all have.
     * workers <= threads, and the workspace must be sized for that many threads. */
    void (*parallel)(void *pool, void (*work)(void *job, int worker), void *job, int workers);
    void *pool;
    int threads;
    /* Where the program allocates, in place of the workspace's region. */
    void *heap;
    size_t heap_size;
    size_t stack_size; /* that recursion may take of the calling thread's; the default is 1 MiB */
    @_failure *failure;
} @_options;

/* A parameter or result: an array of rank dimensions, or one element if rank is 0. */
typedef struct @_parameter {
    const char *name;         /* as the program spells it; NULL if it has none */
    const char *element_type; /* as Go spells it, such as "float32" */
    size_t rank;
    const int64_t *dims;
    size_t size; /* in bytes */
} @_parameter;
