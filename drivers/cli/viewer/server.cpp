#include "drivers/cli/viewer/server.hpp"

#include <fmt/format.h>
#include <httplib.h>
#include <unistd.h>

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <future>
#include <system_error>

#include "core/base/error.hpp"
#include "core/base/format.hpp"
#include "drivers/cli/console.hpp"

namespace aktis::cli {
namespace {

constexpr const char* loopback = "127.0.0.1";
constexpr const char* plain_text = "text/plain; charset=utf-8";

std::string random_token() {
  std::uint64_t words[2];
  if (::getentropy(words, sizeof words) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot make a token");
  }
  return hexadecimal(words[0]) + hexadecimal(words[1]);
}

/// Compares in constant time, so that a client cannot tell how much of `secret` it had right.
bool starts_with_secret(const std::string& text, const std::string& secret) {
  if (text.size() < secret.size()) return false;
  int difference = 0;
  for (std::size_t i = 0; i < secret.size(); ++i) difference |= text[i] ^ secret[i];
  return difference == 0;
}

/// Runs on one of the server's threads, and waits for the thread of `queue` to call `respond`.
Reply answer(const httplib::Request& request, const std::string& root,
             boost::asio::io_context& queue, const Responder& respond) {
  if (!starts_with_secret(request.path, root)) {
    return {plain_text, "Use the whole address that `aktis view` printed.\n", 403};
  }
  if (request.method != "GET") return {plain_text, "Only GET is served.\n", 405};
  Query query;
  for (const auto& [key, value] : request.params) query[key].push_back(value);
  const std::string name = request.path.substr(root.size());
  try {
    std::packaged_task<Reply()> task([&] { return respond(name, query); });
    std::future<Reply> reply = task.get_future();
    boost::asio::post(queue, [task = std::move(task)]() mutable { task(); });
    return reply.get();
  } catch (const InputError& error) {
    return {plain_text, printable(with_advice(error)), 400};
  } catch (const std::exception& error) {
    return {plain_text, printable(error.what()), 500};
  }
}

int listen_on(httplib::Server& server, std::uint16_t port) {
  // The library's default, SO_REUSEPORT, would let a second viewer take a share of the requests.
  server.set_socket_options([](auto socket) {
    const int yes = 1;
    ::setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  });
  server.set_tcp_nodelay(true);
  const int bound = port == 0                             ? server.bind_to_any_port(loopback)
                    : server.bind_to_port(loopback, port) ? port
                                                          : -1;
  if (bound > 0) return bound;
  throw ArgumentError(
      "port",
      fmt::format("cannot listen on port {}; leave the option out to take a free one", port));
}

}  // namespace

void require_server() {}

void serve(std::uint16_t port, const std::function<void(const std::string&, int)>& announce,
           const Responder& respond) {
  const std::string root = "/" + random_token() + "/";
  boost::asio::io_context queue;
  auto keep_running = boost::asio::make_work_guard(queue);
  httplib::Server server;
  server.set_default_headers({{"Content-Security-Policy",
                               "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'"},
                              {"Referrer-Policy", "no-referrer"},
                              {"X-Content-Type-Options", "nosniff"},
                              {"Cache-Control", "no-store"}});
  server.set_pre_routing_handler([&](const httplib::Request& request, httplib::Response& response) {
    const Reply reply = answer(request, root, queue, respond);
    response.status = reply.status;
    response.set_content(reply.body, reply.type);
    return httplib::Server::HandlerResponse::Handled;
  });
  const int bound = listen_on(server, port);
  announce(fmt::format("http://{}:{}{}", loopback, bound, root), bound);
  std::thread listener([&] {
    server.listen_after_bind();
    keep_running.reset();
  });
  queue.run();
  listener.join();
  throw std::runtime_error("the server stopped listening");
}

}  // namespace aktis::cli
