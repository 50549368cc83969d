/* The calls of <mpi.h> that send to one rank, and receive from one. */
#ifndef PMUSIM_MPI_MESSAGES_H
#define PMUSIM_MPI_MESSAGES_H

#include <pmusim/mpi_requests.h>

#ifdef __cplusplus
extern "C" {
#endif

#define PMUSIM_BLOCKING_SEND(name, action)                                                                \
  PMUSIM_MPI int name(const void* buffer, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm) { \
    PMUSIM_HERE;                                                                                          \
    struct pmusim_message message;                                                                        \
    pmusim_post(&message, action, PMUSIM_WAIT, pmusim_data_at(buffer, count, type), to, tag, comm, 0,     \
                place);                                                                                   \
    return MPI_SUCCESS;                                                                                   \
  }
PMUSIM_BLOCKING_SEND(MPI_Send, PMUSIM_SEND)
PMUSIM_BLOCKING_SEND(MPI_Rsend, PMUSIM_SEND)
PMUSIM_BLOCKING_SEND(MPI_Ssend, PMUSIM_SSEND)

#define PMUSIM_IMMEDIATE(name, action, Buffer)                                                          \
  PMUSIM_MPI int name(Buffer buffer, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,    \
                      MPI_Request* request) {                                                           \
    PMUSIM_HERE;                                                                                        \
    *request = pmusim_new_request(1, place);                                                            \
    pmusim_post(pmusim_add_message(*request), action, PMUSIM_POST, pmusim_data_at(buffer, count, type), \
                peer, tag, comm, 0, place);                                                             \
    return MPI_SUCCESS;                                                                                 \
  }
PMUSIM_IMMEDIATE(MPI_Isend, PMUSIM_SEND, const void*)
PMUSIM_IMMEDIATE(MPI_Irsend, PMUSIM_SEND, const void*)
PMUSIM_IMMEDIATE(MPI_Issend, PMUSIM_SSEND, const void*)
PMUSIM_IMMEDIATE(MPI_Irecv, PMUSIM_RECEIVE, void*)

PMUSIM_MPI MPI_Request pmusim_new_persistent(long action, struct pmusim_data data, int peer, int tag,
                                             MPI_Comm comm, struct pmusim_place place) {
  const MPI_Request request = pmusim_new_request(2, place);
  request->plan = pmusim_messages_of(request) + 1;
  pmusim_prepare(request->plan, action, data, peer, tag, comm, 0, place);
  request->plan->data = data;
  pmusim_hold_type(data.type);
  return request;
}

#define PMUSIM_PERSISTENT(name, action, Buffer)                                                            \
  PMUSIM_MPI int name(Buffer buffer, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,       \
                      MPI_Request* request) {                                                              \
    PMUSIM_HERE;                                                                                           \
    *request = pmusim_new_persistent(action, pmusim_data_at(buffer, count, type), peer, tag, comm, place); \
    return MPI_SUCCESS;                                                                                    \
  }
PMUSIM_PERSISTENT(MPI_Send_init, PMUSIM_SEND, const void*)
PMUSIM_PERSISTENT(MPI_Rsend_init, PMUSIM_SEND, const void*)
PMUSIM_PERSISTENT(MPI_Ssend_init, PMUSIM_SSEND, const void*)
PMUSIM_PERSISTENT(MPI_Recv_init, PMUSIM_RECEIVE, void*)

PMUSIM_MPI void pmusim_restart(MPI_Request request, struct pmusim_place place) {
  pmusim_require(request && request->plan, "the request is not a persistent one", place);
  pmusim_require(!pmusim_is_active(request), "the request is still active", place);
  struct pmusim_message* message = pmusim_add_message(request);
  *message = *request->plan;
  message->question.place = place;
  pmusim_launch(message, PMUSIM_POST);
}

PMUSIM_MPI int MPI_Start(MPI_Request* request) {
  PMUSIM_HERE;
  return pmusim_restart(*request, place), MPI_SUCCESS;
}

PMUSIM_MPI int MPI_Startall(int count, MPI_Request* requests) {
  PMUSIM_HERE;
  for (int i = 0; i < count; i++) pmusim_restart(requests[i], place);
  return MPI_SUCCESS;
}

PMUSIM_MPI int MPI_Recv(void* buffer, int count, MPI_Datatype type, int from, int tag, MPI_Comm comm,
                        MPI_Status* status) {
  PMUSIM_HERE;
  struct pmusim_message message;
  pmusim_post(&message, PMUSIM_RECEIVE, PMUSIM_WAIT, pmusim_data_at(buffer, count, type), from, tag, comm, 0,
              place);
  return pmusim_finish(&message, PMUSIM_WAIT, status, place), MPI_SUCCESS;
}

PMUSIM_MPI int MPI_Probe(int from, int tag, MPI_Comm comm, MPI_Status* status) {
  PMUSIM_HERE;
  struct pmusim_message message;
  pmusim_post(&message, PMUSIM_PROBE, PMUSIM_WAIT, PMUSIM_NO_DATA, from, tag, comm, 0, place);
  return pmusim_finish(&message, PMUSIM_WAIT, status, place), MPI_SUCCESS;
}

PMUSIM_MPI int MPI_Iprobe(int from, int tag, MPI_Comm comm, int* flag, MPI_Status* status) {
  PMUSIM_HERE;
  struct pmusim_message message;
  pmusim_post(&message, PMUSIM_PROBE, PMUSIM_TEST, PMUSIM_NO_DATA, from, tag, comm, 0, place);
  return *flag = message.question.is_done && pmusim_finish(&message, PMUSIM_TEST, status, place), MPI_SUCCESS;
}

PMUSIM_MPI int MPI_Sendrecv(const void* out, int out_count, MPI_Datatype out_type, int to, int out_tag,
                            void* in, int in_count, MPI_Datatype in_type, int from, int in_tag, MPI_Comm comm,
                            MPI_Status* status) {
  PMUSIM_HERE;
  pmusim_swap(pmusim_data_at(out, out_count, out_type), to, out_tag, pmusim_data_at(in, in_count, in_type),
              from, in_tag, comm, 0, status, place);
  return MPI_SUCCESS;
}

PMUSIM_MPI int MPI_Sendrecv_replace(void* buffer, int count, MPI_Datatype type, int to, int out_tag, int from,
                                    int in_tag, MPI_Comm comm, MPI_Status* status) {
  PMUSIM_HERE;
  const struct pmusim_data data = pmusim_data_at(buffer, count, type);
  return pmusim_swap(data, to, out_tag, data, from, in_tag, comm, 0, status, place), MPI_SUCCESS;
}

#ifdef __cplusplus
}
#endif

#endif
