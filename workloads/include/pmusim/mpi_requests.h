/* Requests, and the calls of <mpi.h> that complete them. */
#ifndef PMUSIM_MPI_REQUESTS_H
#define PMUSIM_MPI_REQUESTS_H

#include <pmusim/mpi_transport.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Its messages follow it in memory. */
struct pmusim_request {
  int posted, finished; /* so many of its messages */
  int is_collective;
  struct pmusim_message* plan;                             /* what a persistent request posts at each start */
  void (*conclude)(void* work, struct pmusim_place place); /* what is left to do after the messages */
  void* work;
  MPI_Request next_abandoned;
};

/* Sends that the program has freed, and pmusim has yet to see done. */
PMUSIM_MPI_STATE MPI_Request pmusim_abandoned_sends;

static __inline__ MPI_Request pmusim_new_request(long messages, struct pmusim_place place) {
  const struct pmusim_request empty = {0, 0, 0, NULL, NULL, NULL, NULL};
  const MPI_Request request = (MPI_Request)pmusim_allocate(
      (long)sizeof empty + messages * (long)sizeof(struct pmusim_message), place);
  *request = empty;
  return request;
}

static __inline__ struct pmusim_message* pmusim_messages_of(MPI_Request request) {
  return (struct pmusim_message*)(request + 1);
}
static __inline__ struct pmusim_message* pmusim_add_message(MPI_Request request) {
  return pmusim_messages_of(request) + request->posted++;
}
static __inline__ int pmusim_is_active(MPI_Request request) {
  return request && (!request->plan || request->posted);
}

PMUSIM_MPI int pmusim_advance_collective(MPI_Request request, long patience, struct pmusim_place place) {
  for (; request->finished < request->posted; request->finished++)
    if (!pmusim_finish(pmusim_messages_of(request) + request->finished, patience, MPI_STATUS_IGNORE, place))
      return 0;
  if (request->conclude) request->conclude(request->work, place);
  return request->conclude = NULL, 1;
}

/* Returns whether the request is done, and leaves it as it is. */
static __inline__ int pmusim_advance(MPI_Request request, long patience, MPI_Status* status,
                                     struct pmusim_place place) {
  if (pmusim_is_active(request)) {
    if (!request->is_collective) return pmusim_finish(pmusim_messages_of(request), patience, status, place);
    if (!pmusim_advance_collective(request, patience, place)) return 0;
  }
  return pmusim_set_status(status, MPI_ANY_SOURCE, MPI_ANY_TAG, 0), 1;
}

/* The same, but one that is done is freed, or if it is persistent made inactive. */
PMUSIM_MPI int pmusim_settle(MPI_Request* request, long patience, MPI_Status* status,
                             struct pmusim_place place) {
  if (!pmusim_advance(*request, patience, status, place)) return 0;
  if (*request && (*request)->plan) return (*request)->posted = 0, 1;
  free(*request);
  return *request = MPI_REQUEST_NULL, 1;
}

/* Settles up to `most` that are done, and returns how many; or MPI_UNDEFINED if none is active. pmusim can
 * wait for only one request, so among several this spins. */
PMUSIM_MPI int pmusim_settle_some(int count, MPI_Request* requests, long patience, int most, int* indices,
                                  MPI_Status* statuses, struct pmusim_place place) {
  int active = 0, done = 0;
  for (int i = 0; i < count; i++) active += pmusim_is_active(requests[i]);
  if (active == 0) return MPI_UNDEFINED;
  do {
    for (int i = 0; i < count && done < most; i++)
      if (pmusim_is_active(requests[i]) &&
          pmusim_settle(&requests[i], active == 1 ? patience : (long)PMUSIM_TEST,
                        statuses ? &statuses[done] : NULL, place))
        indices[done++] = i;
  } while (done == 0 && patience == PMUSIM_WAIT);
  return done;
}

PMUSIM_MPI int pmusim_settle_any(int count, MPI_Request* requests, long patience, int* index,
                                 MPI_Status* status, struct pmusim_place place) {
  *index = MPI_UNDEFINED;
  const int done = pmusim_settle_some(count, requests, patience, 1, index, status, place);
  if (done == MPI_UNDEFINED) pmusim_set_status(status, MPI_ANY_SOURCE, MPI_ANY_TAG, 0);
  return done != 0;
}

PMUSIM_MPI int MPI_Wait(MPI_Request* request, MPI_Status* status) {
  PMUSIM_HERE;
  return pmusim_settle(request, PMUSIM_WAIT, status, place), MPI_SUCCESS;
}

PMUSIM_MPI int MPI_Test(MPI_Request* request, int* flag, MPI_Status* status) {
  PMUSIM_HERE;
  return *flag = pmusim_settle(request, PMUSIM_TEST, status, place), MPI_SUCCESS;
}

PMUSIM_MPI int MPI_Request_get_status(MPI_Request request, int* flag, MPI_Status* status) {
  PMUSIM_HERE;
  return *flag = pmusim_advance(request, PMUSIM_TEST, status, place), MPI_SUCCESS;
}

PMUSIM_MPI int MPI_Waitall(int count, MPI_Request* requests, MPI_Status* statuses) {
  PMUSIM_HERE;
  for (int i = 0; i < count; i++)
    pmusim_settle(&requests[i], PMUSIM_WAIT, statuses ? &statuses[i] : NULL, place);
  return MPI_SUCCESS;
}

PMUSIM_MPI int MPI_Testall(int count, MPI_Request* requests, int* flag, MPI_Status* statuses) {
  PMUSIM_HERE;
  *flag = 1;
  for (int i = 0; i < count; i++) *flag &= pmusim_advance(requests[i], PMUSIM_TEST, NULL, place);
  return *flag ? MPI_Waitall(count, requests, statuses) : MPI_SUCCESS;
}

PMUSIM_MPI int MPI_Waitany(int count, MPI_Request* requests, int* index, MPI_Status* status) {
  PMUSIM_HERE;
  return pmusim_settle_any(count, requests, PMUSIM_WAIT, index, status, place), MPI_SUCCESS;
}

PMUSIM_MPI int MPI_Testany(int count, MPI_Request* requests, int* index, int* flag, MPI_Status* status) {
  PMUSIM_HERE;
  return *flag = pmusim_settle_any(count, requests, PMUSIM_TEST, index, status, place), MPI_SUCCESS;
}

PMUSIM_MPI int MPI_Waitsome(int count, MPI_Request* requests, int* done, int* indices, MPI_Status* statuses) {
  PMUSIM_HERE;
  return *done = pmusim_settle_some(count, requests, PMUSIM_WAIT, count, indices, statuses, place),
         MPI_SUCCESS;
}

PMUSIM_MPI int MPI_Testsome(int count, MPI_Request* requests, int* done, int* indices, MPI_Status* statuses) {
  PMUSIM_HERE;
  return *done = pmusim_settle_some(count, requests, PMUSIM_TEST, count, indices, statuses, place),
         MPI_SUCCESS;
}

/* Frees this request if it is done, and with it those that were not done when the program freed them. */
PMUSIM_MPI int MPI_Request_free(MPI_Request* request) {
  PMUSIM_HERE;
  pmusim_require(*request != MPI_REQUEST_NULL, "the request is null", place);
  pmusim_require(!(*request)->is_collective, "the request is that of a collective", place);
  (*request)->next_abandoned =
      __atomic_exchange_n(&pmusim_abandoned_sends, MPI_REQUEST_NULL, __ATOMIC_ACQUIRE);
  for (MPI_Request each = *request, next; each; each = next) {
    next = each->next_abandoned;
    if (pmusim_advance(each, PMUSIM_TEST, MPI_STATUS_IGNORE, place)) {
      if (each->plan) pmusim_release_type(each->plan->data.type);
      free(each);
      continue;
    }
    pmusim_require(pmusim_messages_of(each)->question.action != PMUSIM_RECEIVE,
                   "the receive is still active, and its message would be lost", place);
    each->next_abandoned = MPI_REQUEST_NULL;
    while (!__atomic_compare_exchange_n(&pmusim_abandoned_sends, &each->next_abandoned, each, 1,
                                        __ATOMIC_RELEASE, __ATOMIC_RELAXED)) {
    }
  }
  return *request = MPI_REQUEST_NULL, MPI_SUCCESS;
}

#ifdef __cplusplus
}
#endif

#endif
