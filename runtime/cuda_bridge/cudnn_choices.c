/* Remembers which algorithm was chosen. CNTK asks again whenever a batch's size changes, and cuDNN 9's
 * heuristics are slow. Each convolution descriptor of CNTK's goes with one filter and one card. */
#include "cudnn_choices.h"
#include <pthread.h>
#include <string.h>

enum { ROOM = 4096 }; /* a question that falls on another's place takes it over */
static struct Answer {
    Question question;
    int algorithm;
} answers[ROOM];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static struct Answer *place_of(const Question *question)
{
    size_t hash = 0;
    for (size_t at = 0; at < sizeof *question; at++)
        hash = hash * 131 + ((const unsigned char *)question)[at];
    return &answers[hash % ROOM];
}

bool recall_choice(const Question *question, int *algorithm)
{
    struct Answer *answer = place_of(question);
    pthread_mutex_lock(&lock);
    bool is_known = !memcmp(&answer->question, question, sizeof *question);
    *algorithm = is_known ? answer->algorithm : *algorithm;
    pthread_mutex_unlock(&lock);
    return is_known;
}

void remember_choice(const Question *question, int algorithm)
{
    pthread_mutex_lock(&lock);
    *place_of(question) = (struct Answer){*question, algorithm};
    pthread_mutex_unlock(&lock);
}

void forget_choices(cudnnConvolutionDescriptor_t convolution)
{
    pthread_mutex_lock(&lock);
    for (struct Answer *answer = answers; answer < answers + ROOM; answer++)
        if (answer->question.convolution == convolution)
            answer->question.convolution = NULL;
    pthread_mutex_unlock(&lock);
}
