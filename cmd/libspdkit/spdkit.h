/* The C interface of spdkit. Build it with
 *
 *     go build -buildmode=c-shared -o libspdkit.so ./cmd/libspdkit
 *
 * Arrays are row-major and belong to the caller. Inputs are only read, nothing is kept of them
 * after a call, and no output may overlap one. Every function that takes a spdkit_call returns 0,
 * or the kind of its error. After an error, disregard the outputs.
 *
 * Any number of threads may call at once, each with its own spdkit_call. A process that is
 * forked after the library is loaded must not call it, unless it has called exec.
 */
#ifndef SPDKIT_H
#define SPDKIT_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum spdkit_error {
	SPDKIT_OK,
	SPDKIT_NOT_FINITE,
	SPDKIT_NOT_SYMMETRIC,
	SPDKIT_NOT_POSITIVE_DEFINITE,
	SPDKIT_OVERFLOW,
	SPDKIT_NO_CONVERGENCE,
	SPDKIT_BAD_DATA,   /* any other fault of the items or labels */
	SPDKIT_BAD_OPTION, /* an unknown name, or a value out of range */
	SPDKIT_BAD_MODEL,  /* a damaged file, or one that is too new */
	SPDKIT_FILE,       /* a file could not be written */
	SPDKIT_NO_MEMORY,
	SPDKIT_CANCELLED,
	SPDKIT_INTERNAL /* a fault of the library */
};

enum spdkit_flags {
	/* In a function that works item by item, and in spdkit_distances, an item that fails is no error: its results are NaN. */
	SPDKIT_KEEP_GOING = 1,
	/* Matrices stand for (A + A')/2, and may be as asymmetric as products in float32 are. */
	SPDKIT_SYMMETRIZE = 2
};

/* The settings and outcome of a call. Start with all zeros. */
typedef struct {
	int32_t threads;         /* the most that the call uses; 0 for one on each core */
	volatile int32_t cancel; /* set it, from any thread or signal handler, to end the call between items */

	int32_t operand; /* set by an error: which array the failed items are in, 1 for the second, else 0 */
	int32_t flags;   /* any of spdkit_flags */

	/* These are set by an error too. */
	int64_t failed;  /* how many items failed */
	int64_t *items;  /* their indices, ascending, or NULL; pass it to spdkit_free */
	char message[1024];
} spdkit_call;

/* n symmetric matrices of order d. */
typedef struct {
	const double *data;
	int64_t n, d;
	int32_t bits; /* 32 or 16 if they were once rounded to that; one that is singular then is refused */
} spdkit_matrices;

/* n trials or image sets. Feature k of sample j of set i is
 * data[i*strides[0] + j*strides[1] + k*strides[2]]. */
typedef struct {
	const void *data;
	int64_t n, samples, features;
	int64_t strides[3];
	const int64_t *lengths; /* NULL, or how many of its samples each set really has */
	int32_t bits;           /* 32 if data holds floats; otherwise it holds doubles */
} spdkit_sets;

/* n vectors of d numbers. */
typedef struct {
	const double *data;
	int64_t n, d;
} spdkit_vectors;

/* What a pipeline takes. Exactly one of the first three is not NULL. */
typedef struct {
	const spdkit_sets *sets;
	const spdkit_matrices *matrices;
	const spdkit_vectors *vectors;
	const int64_t *groups; /* NULL, or the subject or session of each item */
} spdkit_items;

/* A fitted pipeline. It is immutable, and threads may share it. */
typedef uintptr_t spdkit_model;

/* Frees memory that the library returned. p may be NULL. */
void spdkit_free(void *p);

/* Functions of matrices */

/* out, n*d*d, gets f of each matrix: "log", "exp", "sqrt", "invsqrt", "inv", or "pow" with its power. */
int spdkit_apply(spdkit_call *call, double *out, const char *f, double power, const spdkit_matrices *x);
/* The same after raising the eigenvalues to at least limit, unless that is -INFINITY. f may also be "pseudo": the power of
 * the eigenvalues over limit times the largest, and 0 for the others. There a limit of 0 stands for rounding. */
int spdkit_apply_limited(spdkit_call *call, double *out, const char *f, double power, double limit, const spdkit_matrices *x);
/* out, h->n*d*d, gets the derivative of that function at each matrix of x, which may hold just one, in the direction
 * (H + H')/2 of the same matrix of h. */
int spdkit_derivative(spdkit_call *call, double *out, const char *f, double power, double limit, const spdkit_matrices *x, const spdkit_matrices *h);
/* out, n*d*d, gets the upper triangular U with U'U = A. */
int spdkit_cholesky(spdkit_call *call, double *out, const spdkit_matrices *x);
/* out, n, gets the logarithms of the determinants. */
int spdkit_logdet(spdkit_call *call, double *out, const spdkit_matrices *x);
/* Each matrix of a takes an equal number of the vectors, in turn. For "solve", out gets inv(A) x; for "correlate", U'x; and
 * for "mahalanobis" the one number x' inv(A) x. */
int spdkit_with_vectors(spdkit_call *call, double *out, const char *what, const spdkit_matrices *a, const spdkit_vectors *x);
/* out, n*k*k, gets M A M'. m holds count matrices of k*d numbers. count and a->n are each n or 1. */
int spdkit_congruence(spdkit_call *call, double *out, const double *m, int64_t count, int64_t k, const spdkit_matrices *a);
/* values, n*d, get the eigenvalues, ascending. vectors, n*d*d or NULL, get the eigenvectors as columns. */
int spdkit_eigh(spdkit_call *call, double *values, double *vectors, const spdkit_matrices *x);
/* out, n*features*features, gets each set's covariance. The estimator is "ridge", "sample",
 * "empirical", "shrinkage", "ledoit-wolf" or "oas". Each follows its definition, whatever the units of
 * the features, and may be singular. */
int spdkit_covariances(spdkit_call *call, double *out, const char *estimator, const spdkit_sets *x);
/* found gets 1 if two features or more lie on each side of a gap of 10^4 in their typical deviations,
 * so that a shrinkage drowns the smaller, and otherwise 0. It reads all the sets only if the first,
 * the middle or the last has such a gap. */
int spdkit_unit_gap(spdkit_call *call, int64_t *found, const spdkit_sets *x);

/* Geometry. The metric is "riemann", "logeuclid", "stein", "wasserstein", "logchol", "thompson", "kl",
 * "jeffreys", "euclid" or "harmonic". */

/* out, a->n * b->n, gets all the distances. A NULL b means a. */
int spdkit_distances(spdkit_call *call, double *out, const char *metric, const spdkit_matrices *a, const spdkit_matrices *b);
/* out, n, gets the distance from each matrix of a to the same one of b. Either may hold just one. */
int spdkit_paired_distances(spdkit_call *call, double *out, const char *metric, const spdkit_matrices *a, const spdkit_matrices *b);
/* out, n*d*d, gets the point at t[i] from matrix i of a, at 0, to that of b, at 1. Either may hold just one. */
int spdkit_geodesics(spdkit_call *call, double *out, const char *metric, const spdkit_matrices *a, const spdkit_matrices *b, const double *t, int64_t n);
/* The same at one t for all, which is quicker. */
int spdkit_geodesics_at(spdkit_call *call, double *out, const char *metric, const spdkit_matrices *a, const spdkit_matrices *b, double t);
/* out, n, gets the squares of spdkit_paired_distances. of_a and of_b, n*d*d or NULL, get their gradients. */
int spdkit_gradients(spdkit_call *call, double *out, double *of_a, double *of_b, const char *metric, const spdkit_matrices *a, const spdkit_matrices *b);
/* *out gets the squared Frechet distance between Gaussians fitted to two sets of samples. */
int spdkit_frechet(spdkit_call *call, double *out, const spdkit_vectors *x, const spdkit_vectors *y);
/* ids and distances, queries->n * k, get the k matrices of x that are nearest to each query, nearest first. */
int spdkit_nearest(spdkit_call *call, int64_t *ids, double *distances, const char *metric, const spdkit_matrices *queries, const spdkit_matrices *x, int64_t k);
/* out, d*d, gets the mean. weights, n, may be NULL. */
int spdkit_mean(spdkit_call *call, double *out, const char *metric, const spdkit_matrices *x, const double *weights);
/* out, n*d*d, gets n means. Each is over the matrices of x that a row of lists, n*k, names, where -1 names none. A NULL lists
 * takes them in turn. weights, n*k, may be NULL. A tolerance or a limit of iterations that is 0 is the default. */
int spdkit_means(spdkit_call *call, double *out, const char *metric, const spdkit_matrices *x, const int64_t *lists, const double *weights, int64_t n, int64_t k, double tolerance, int64_t iterations);
/* One pass of a mean over one of several parts, with no state. out gets *length numbers, at most
 * 2*d*d + 1. Average those of all the parts, weighted by their n, add that to the end of earlier and its
 * length to lengths, and pass again. Once *length is 0, whatever the part, out holds the mean. */
int spdkit_mean_pass(spdkit_call *call, double *out, int64_t *length, const char *metric, const spdkit_matrices *part, const double *earlier, const int64_t *lengths, int64_t passes);
/* out, n * d*(d+1)/2, gets the tangent vectors at the one matrix of base. */
int spdkit_tangent(spdkit_call *call, double *out, const char *metric, const spdkit_matrices *x, const spdkit_matrices *base);
/* The inverse of spdkit_tangent: out is n*d*d. */
int spdkit_untangent(spdkit_call *call, double *out, const char *metric, const spdkit_vectors *x, const spdkit_matrices *base);

/* Pipelines. Text and files that they return go to spdkit_free. */

/* *json gets the steps that there are, as `spdkit steps --json` lists them. */
int spdkit_steps(spdkit_call *call, char **json);
/* *json gets an object about the text of a pipeline: the kinds that it "takes", the one that it "gives",
 * whether it learns from "labels", whether it embeds sets as suits "pixels" from 0 to 1, whether its
 * results depend on "groups", the name of its "last" step, and whether that gives "probabilities"
 * whatever the data. */
int spdkit_outline(spdkit_call *call, char **json, const char *steps);
/* Fits a pipeline. labels, n, may be NULL if no step learns from them. options is a JSON object with
 * "pipeline", its text, and perhaps "seed", "classes" (the names of labels 0, 1, ...), "columns" and
 * "preprocessing", as in a model file. Here and below, that is applied to the items; but strides, and
 * not its "samples", say how a set lies. */
int spdkit_fit(spdkit_call *call, spdkit_model *model, const char *options, const spdkit_items *x, const int64_t *labels);
/* *json gets an object with the model's "method", "steps", "kind", "dim", "classes", "columns", "parameters",
 * "preprocessing" and "warnings", and "probabilities", which says whether its scores are such. */
int spdkit_describe(spdkit_call *call, char **json, spdkit_model model);
/* classes, n, get each item's place among the model's classes. scores has a row for each item and a
 * column for each class. Either may be NULL. */
int spdkit_predict(spdkit_call *call, int64_t *classes, double *scores, spdkit_model model, const spdkit_items *x);
/* out gets the items as the model's classifier, or its end, gets them. shape, 2, gets the shape of one:
 * d and d, samples and features, or d and 0 for a vector. With a NULL out, it gets only that. */
int spdkit_transform(spdkit_call *call, double *out, int64_t *shape, spdkit_model model, const spdkit_items *x);
/* *file gets the *size bytes of the model's file. */
int spdkit_write(spdkit_call *call, void **file, int64_t *size, spdkit_model model);
/* Writes that file at a path, which holds the old file or the new one whatever happens. */
int spdkit_save(spdkit_call *call, const char *path, spdkit_model model);
/* The inverse of spdkit_write. */
int spdkit_read(spdkit_call *call, spdkit_model *model, const void *file, int64_t size);
/* Frees a model that no call is using. */
void spdkit_release(spdkit_model model);

#ifdef __cplusplus
}
#endif

#endif
