// Eigen's entries in the grid of `cargo bench`, which compiles this file. See peers.rs for the interface.

#include <Eigen/Core>
#include <cstddef>
#include <string_view>

struct Job {
    const char *operation;
    std::size_t rows, cols;
    bool is_f64, is_column_major;
    const void *a, *b, *c;
    void *out;
};

// Everything is seen as it lies: `lines` of `len` neighbouring cells, which are Eigen's columns.
template <class T> bool run(const Job &job, int variant) {
    using Matrix = Eigen::Array<T, Eigen::Dynamic, Eigen::Dynamic>;
    using Vector = Eigen::Array<T, Eigen::Dynamic, 1>;
    const Eigen::Index len = job.is_column_major ? job.rows : job.cols, lines = job.rows * job.cols / len;
    const auto input = [&](const void *values) {
        return Eigen::Map<const Matrix, Eigen::Aligned64>(static_cast<const T *>(values), len, lines);
    };
    const auto a = input(job.a), b = input(job.b), c = input(job.c);
    T *const result = static_cast<T *>(job.out);
    Eigen::Map<Matrix, Eigen::Aligned64> out(result, len, lines);
    Eigen::Map<Vector, Eigen::Aligned64> per_line(result, lines), per_place(result, len);

    const std::string_view operation = job.operation;
    const bool is_along = (operation.find("axis=1") != operation.npos) != job.is_column_major;
    const auto is = [&](std::string_view start, int number) { return operation.starts_with(start) && variant == number; };

    if (is("sum(a)", 0)) {
        *result = a.sum();
    } else if (is("max(a)", 0)) {
        *result = a.maxCoeff();
    } else if (is("sum(a, ", 0)) {
        is_along ? per_line = a.colwise().sum().transpose() : per_place = a.rowwise().sum();
    } else if (is("max(a, ", 0)) {
        is_along ? per_line = a.colwise().maxCoeff().transpose() : per_place = a.rowwise().maxCoeff();
    } else if (is("sum(a, ", 1) && !is_along) {
        per_place = a.col(0);
        for (Eigen::Index line = 1; line < lines; ++line) per_place += a.col(line);
    } else if (is("max(a, ", 1) && !is_along) {
        per_place = a.col(0);
        for (Eigen::Index line = 1; line < lines; ++line) per_place = per_place.max(a.col(line));
    } else if (is("relu(a)", 0)) {
        out = a.max(T(0));
    } else if (is("relu(a*b", 0)) {
        out = (a * b + c).max(T(0));
    } else if (is("sum((a", 0)) {
        *result = (a - b).square().sum();
    } else if (is("softmax", 0) && is_along) {
        for (Eigen::Index line = 0; line < lines; ++line) {
            out.col(line) = (a.col(line) - a.col(line).maxCoeff()).exp();
            out.col(line) *= 1 / out.col(line).sum();
        }
    } else if (is("softmax", 1) && is_along) {
        out = a.rowwise() - a.colwise().maxCoeff().eval();
        out = out.exp();
        out.rowwise() *= out.colwise().sum().inverse().eval();
    } else if (is("softmax", 0)) {
        out = (a.colwise() - a.rowwise().maxCoeff().eval()).exp();
        out.colwise() *= out.rowwise().sum().inverse().eval();
    } else if (is("softmax", 1)) {
        Vector peaks = a.col(0), sums = Vector::Zero(len);
        for (Eigen::Index line = 1; line < lines; ++line) peaks = peaks.max(a.col(line));
        for (Eigen::Index line = 0; line < lines; ++line) sums += out.col(line) = (a.col(line) - peaks).exp();
        sums = sums.inverse();
        out.colwise() *= sums;
    } else {
        return false;
    }
    return true;
}

extern "C" bool run_job(const Job *job, int variant) {
    return job->is_f64 ? run<double>(*job, variant) : run<float>(*job, variant);
}
