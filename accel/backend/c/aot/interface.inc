/* The bytes of workspace for one thread. It needs no alignment and no initial contents, and one call at
 * a time may use it. Results that point to memory of the program's point into it. */
size_t @_workspace_size(void);

/* args[i] points to argument i and results[i] to storage for result i, in row-major order. A result may
 * overlap only an argument that is donated to it. Returns 0 on success. options may be NULL. */
int @_run(const void *const args[], void *const results[], void *workspace);
int @_run_with(const void *const args[], void *const results[], void *workspace,
    const @_options *options);
