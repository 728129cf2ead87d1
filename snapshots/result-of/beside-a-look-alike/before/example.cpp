#include <type_traits>
template <class F> std::result_of_t<F(int)> call(F f);
template <class F> typename boost::result_of<F(int)>::type other(F f);
