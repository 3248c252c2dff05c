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

constexpr std::chrono::milliseconds heartbeat_interval{50};

// Calls task(index, worker, stop) for each index below `count`, until it is stopped.
template <class Task>
void parallel_for(size_t count, size_t jobs, const Heartbeat& heartbeat, Task task) {
    std::atomic<size_t> next = 0;
    StopFlag stop = false;
    // Taking short runs of tasks keeps the threads off each other's cache lines. With many runs
    // for each, they still finish together.
    constexpr size_t runs_per_worker = 256, longest_run = 32;
    const size_t run = std::clamp<size_t>(count / (runs_per_worker * jobs), 1, longest_run);
    auto work = [&](size_t worker) {
        while (!stop) {
            const size_t start = next.fetch_add(run);
            if (start >= count) return;
            for (size_t i = start; i < std::min(start + run, count); ++i) task(i, worker, stop);
        }
    };
    std::vector<std::future<void>> workers;  // joined on destruction
    try {
        for (size_t worker = 0; worker < std::min(jobs, count); ++worker) {
            workers.push_back(std::async(std::launch::async, work, worker));
        }
        for (auto& worker : workers) {
            while (worker.wait_for(heartbeat_interval) != std::future_status::ready) {
                if (!heartbeat(std::min(next.load(), count))) stop = true;
            }
            worker.get();
        }
    } catch (...) {
        stop = true;
        throw;
    }
}
