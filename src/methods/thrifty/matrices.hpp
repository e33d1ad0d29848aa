// Eigen's dense types, and how they are saved.
#pragma once

#include <Eigen/Cholesky>
#include <Eigen/Core>

namespace swarmfit::inline methods {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

}  // namespace swarmfit::inline methods

namespace Eigen {

template <int kColumns>
void serialize(auto& archive, Matrix<double, Dynamic, kColumns>& matrix) {
  Index rows = matrix.rows();
  Index columns = matrix.cols();
  archive(rows, columns);
  matrix.resize(rows, columns);
  for (double& entry : matrix.reshaped()) archive(entry);
}

}  // namespace Eigen
