/* What to tell a user who wrote a word of another language, or misspelt one of ours. */
#ifndef WEFT_LANG_ADVICE_H
#define WEFT_LANG_ADVICE_H

#include "base/arena.h"

/* A whole message for a word that means nothing where it stands, or NULL if there is none. */
const char *advice_for(struct arena *arena, const char *word);
/* How to write @index, for a user who gave it `scope` as its first argument. */
const char *advice_for_index(const char *scope);

/* Finds the nearest of some names to a misspelt one. Start with {misspelt}. */
struct suggestion {
    const char *misspelt;
    const char *best;
    size_t best_length;
    int distance;
};

void suggestion_offer(struct suggestion *suggestion, const char *name);
/* `names` are parted by spaces. */
void suggestion_offer_all(struct suggestion *suggestion, const char *names);
/* "; did you mean 'name'?", or "" if none was near. */
const char *suggestion_text(struct arena *arena, const struct suggestion *suggestion);

#endif
