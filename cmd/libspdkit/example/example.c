/* Takes logarithms, reads an error, cancels a call, and classifies a matrix. From the repository's root:
 *
 *     go build -buildmode=c-shared -o build/libspdkit.so ./cmd/libspdkit
 *     cc -Icmd/libspdkit cmd/libspdkit/example/example.c build/libspdkit.so -lm -o build/example && build/example
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "spdkit.h"

static spdkit_call call;

static void expect(int ok, const char *what) {
	if (!ok) {
		fprintf(stderr, "%s: %s\n", what, call.message);
		exit(1);
	}
}

int main(void) {
	double data[4][2][2] = {{{2, 1}, {1, 2}}, {{3, 1}, {1, 2}}, {{2, -1}, {-1, 2}}, {{3, -1}, {-1, 2}}};
	double logs[4][2][2];
	spdkit_matrices x = {.data = &data[0][0][0], .n = 4, .d = 2};

	expect(spdkit_apply(&call, &logs[0][0][0], "log", 0, &x) == SPDKIT_OK, "log");
	expect(fabs(logs[0][0][1] - log(3) / 2) < 1e-14, "the logarithm's value");
	printf("log A[0][1] = %.6f\n", logs[0][0][1]);

	spdkit_model model;
	int64_t labels[4] = {0, 0, 1, 1}, class;
	expect(spdkit_fit(&call, &model, "{\"pipeline\": \"mdm\"}", &(spdkit_items){.matrices = &x}, labels) == SPDKIT_OK, "fit");
	spdkit_matrices probe = {.data = (double[]){5, -2, -2, 4}, .n = 1, .d = 2};
	expect(spdkit_predict(&call, &class, NULL, model, &(spdkit_items){.matrices = &probe}) == SPDKIT_OK && class == 1, "predict");
	printf("class %d\n", (int)class);
	spdkit_release(model);

	/* Errors say what kind they are, and which items failed. */
	data[2][0][0] = -1;
	expect(spdkit_apply(&call, &logs[0][0][0], "log", 0, &x) == SPDKIT_NOT_POSITIVE_DEFINITE, "a bad matrix");
	expect(call.failed == 1 && call.items[0] == 2, "its index");
	puts(call.message);
	spdkit_free(call.items);
	expect(spdkit_apply(&call, NULL, "exp", 0, &x) == SPDKIT_BAD_DATA, "a NULL array");
	expect(spdkit_predict(&call, &class, NULL, model, NULL) == SPDKIT_BAD_OPTION, "a released model");

	/* Another thread or a signal handler would set this during the call. */
	call.cancel = 1;
	expect(spdkit_apply(&call, &logs[0][0][0], "exp", 0, &x) == SPDKIT_CANCELLED, "cancelling");
	return 0;
}
