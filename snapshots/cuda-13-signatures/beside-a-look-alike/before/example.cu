void count(cudaGraph_t graph, size_t* edges) {
  cudaGraphGetEdges(graph, NULL, NULL, edges);
}

bool failed(CUcontext* context) {
  if (cuCtxCreate(context, 0, 0)) return true;
  return cuCtxCreate(context, NULL, 0, 0);
}
