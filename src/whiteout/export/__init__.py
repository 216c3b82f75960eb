"""What is shipped: GGUF files for llama.cpp and Ollama, and samples for other trainers."""
