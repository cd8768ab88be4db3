/* The modules that weft_einsum() has made on a device. */
#ifndef WEFT_RUNTIME_FORMULAS_H
#define WEFT_RUNTIME_FORMULAS_H

struct kept_formula;

void kept_formulas_free(struct kept_formula *list);

#endif
