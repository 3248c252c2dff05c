// Plain threads over a range of tasks, while the calling thread stays responsive.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <functional>
#include <future>
#include <vector>

using StopFlag = std::atomic<bool>;

// Told every so often how many tasks have begun. Returns false, or throws, to stop the work.
using Heartbeat = std::function<bool(size_t)>;

// Calls task(index, worker, stop) for each index below `count`, until it is stopped.
template <class Task>
void parallel_for(size_t count, size_t jobs, const Heartbeat& heartbeat, Task task) {
    std::atomic<size_t> next = 0;
    StopFlag stop = false;
    // Short runs of tasks keep the threads off each other's cache lines.
    const size_t run = std::clamp<size_t>(count / (256 * jobs), 1, 32);
    auto work = [&](size_t worker) {
        for (size_t start; !stop && (start = next.fetch_add(run)) < count;)
            for (size_t i = start; i < std::min(start + run, count); ++i) task(i, worker, stop);
    };
    std::vector<std::future<void>> workers;  // joined on destruction
    try {
        for (size_t worker = 0; worker < std::min(jobs, count); ++worker)
            workers.push_back(std::async(std::launch::async, work, worker));
        for (auto& worker : workers) {
            while (worker.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready)
                if (!heartbeat(std::min(next.load(), count))) stop = true;
            worker.get();
        }
    } catch (...) {
        stop = true;
        throw;
    }
}
