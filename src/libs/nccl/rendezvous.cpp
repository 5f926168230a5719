#include "libs/nccl/rendezvous.h"

#include <ifaddrs.h>

#include <boost/asio/ip/host_name.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/local/connect_pair.hpp>
#include <boost/asio/local/stream_protocol.hpp>
#include <boost/asio/read.hpp>
#include <boost/asio/write.hpp>
#include <random>
#include <thread>

#include "libs/common/device.h"
#include "support/environment_value.h"
#include "support/language.h"
#include "support/text.h"

namespace lockstep::libs::nccl {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using Secret = std::array<uint32_t, 4>;

struct Doorway {
  uint32_t address;
  uint32_t port;

  static Doorway of(const tcp::acceptor& acceptor) {
    return {acceptor.local_endpoint().address().to_v4().to_uint(),
            acceptor.local_endpoint().port()};
  }
  tcp::endpoint endpoint() const {
    return {asio::ip::address_v4(address), static_cast<uint16_t>(port)};
  }
};

struct Invitation {
  Secret secret;
  Doorway doorway;
  uint64_t host;
};

struct Introduction {
  Secret secret;
  Doorway doorway;
  uint64_t host;
  int process, device, rank, count;
};

struct Guest {
  tcp::socket socket;
  Introduction says;
};

uint64_t thisHost() { return std::hash<std::string>()(asio::ip::host_name()); }

/// What the launcher says, or without one whether the user has named an interface.
bool spansHosts() {
  for (const auto [all, here] : {std::pair("OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_SIZE"),
                                 {"PMI_SIZE", "MPI_LOCALNRANKS"},
                                 {"WORLD_SIZE", "LOCAL_WORLD_SIZE"}}) {
    if (environmentValue(all) && environmentValue(here))
      return std::string_view(environmentValue(all)) != environmentValue(here);
  }
  if (const char* nodes = environmentValue("SLURM_STEP_NUM_NODES"))
    return std::string_view(nodes) != "1";
  return environmentValue("NCCL_SOCKET_IFNAME") != nullptr;
}

/// By NCCL_SOCKET_IFNAME's rules: beginnings of names, after `^` those to avoid, after `=` whole
/// names.
bool isWanted(std::string_view interface) {
  const char* setting = environmentValue("NCCL_SOCKET_IFNAME");
  std::string_view list = setting != nullptr ? setting : "^lo,docker";
  const auto consume = [&](char mark) {
    return list.starts_with(mark) && (list.remove_prefix(1), true);
  };
  const bool avoids = consume('^'), isExact = consume('=');
  return avoids != std::ranges::any_of(lockstep::split(list, ','), [&](const std::string& name) {
           return isExact ? interface == name : interface.starts_with(name);
         });
}

asio::ip::address_v4 addressToListenAt() {
  if (!spansHosts()) return asio::ip::address_v4::loopback();
  ifaddrs* first = nullptr;
  getifaddrs(&first);
  const std::unique_ptr<ifaddrs, void (*)(ifaddrs*)> list(first, freeifaddrs);
  for (const ifaddrs* it = first; it != nullptr; it = it->ifa_next) {
    if (it->ifa_addr != nullptr && it->ifa_addr->sa_family == AF_INET && isWanted(it->ifa_name))
      return asio::ip::address_v4(
          ntohl(reinterpret_cast<sockaddr_in*>(it->ifa_addr)->sin_addr.s_addr));
  }
  refuse(ncclSystemError,
         tr("NCCL finds no network interface with an IPv4 address; see NCCL_SOCKET_IFNAME"));
}

/// Admits those who know the secret until there are enough. A stranger cannot hold up the others.
std::vector<Guest> receive(asio::io_context& io, tcp::acceptor& acceptor, const Secret& secret,
                           const std::function<bool(const std::vector<Guest>&)>& areEnough) {
  std::vector<Guest> guests;
  std::function<void()> awaitNext = [&] {
    acceptor.async_accept([&](boost::system::error_code error, tcp::socket socket) {
      if (error) throw boost::system::system_error(error);
      const auto guest = std::make_shared<Guest>(std::move(socket));
      asio::async_read(guest->socket, asio::buffer(&guest->says, sizeof guest->says),
                       [&, guest](auto failure, size_t) {
                         if (!failure && guest->says.secret == secret)
                           guests.push_back(std::move(*guest));
                       });
      awaitNext();
    });
  };
  // The handlers that are left never run, since `io` does not again.
  for (awaitNext(); !areEnough(guests);) io.run_one();
  acceptor.close();
  return guests;
}

void introduceAll(asio::io_context& io, tcp::acceptor& acceptor, const Secret& secret) {
  std::vector<Guest> guests = receive(io, acceptor, secret, [](const std::vector<Guest>& all) {
    return !all.empty() &&
           (std::ssize(all) == all[0].says.count || all.back().says.count != all[0].says.count);
  });
  std::ranges::sort(guests, {}, [](const Guest& guest) { return guest.says.rank; });
  for (Guest& guest : guests) {
    for (const Guest& other : guests)
      asio::write(guest.socket, asio::buffer(&other.says, sizeof other.says));
  }
}

std::vector<Introduction> learnOfAll(tcp::socket& root, const Introduction& own, int deviceCount) {
  asio::write(root, asio::buffer(&own, sizeof own));
  std::vector<Introduction> all;
  for (int rank = 0; rank < own.count; ++rank) {
    Introduction next;
    asio::read(root, asio::buffer(&next, sizeof next));
    if (next.count != own.count || next.rank != rank)
      refuse(ncclInvalidUsage,
             tr("NCCL's ranks must agree on their count, and each must have another number"));
    // A process with one device stands for a host with one GPU.
    for (const Introduction& other : all) {
      if (other.host == next.host && other.device == next.device &&
          (other.process == next.process || deviceCount > 1))
        refuse(ncclInvalidUsage,
               tr("NCCL's ranks {0} and {1} both use device {2}: call cudaSetDevice first",
                  other.rank, rank, next.device));
    }
    all.push_back(next);
  }
  return all;
}

auto onNetwork(auto work) {
  try {
    return work();
  } catch (const boost::system::system_error& error) {
    refuse(ncclSystemError,
           tr("NCCL's ranks cannot reach each other: {0}", error.code().message()));
  }
}

}  // namespace

ncclUniqueId invite() {
  return onNetwork([] {
    auto io = std::make_unique<asio::io_context>();
    tcp::acceptor acceptor(*io, {addressToListenAt(), 0});
    std::random_device entropy;
    const Invitation invitation = {
        {entropy(), entropy(), entropy(), entropy()}, Doorway::of(acceptor), thisHost()};
    std::thread([io = std::move(io), socket = acceptor.release(), invitation] {
      statusOf(ncclSystemError, [&] {
        onNetwork([&] {
          tcp::acceptor door(*io, tcp::v4(), socket);
          introduceAll(*io, door, invitation.secret);
        });
      });
    }).detach();
    ncclUniqueId id = {};
    std::memcpy(&id, &invitation, sizeof invitation);
    return id;
  });
}

Links meet(const ncclUniqueId& id, int rank, int count, int device, int deviceCount) {
  Invitation invitation;
  std::memcpy(&invitation, &id, sizeof invitation);
  if (invitation.doorway.port == 0 ||
      std::any_of(id.internal + sizeof invitation, std::end(id.internal), std::identity()))
    refuse(ncclInvalidArgument, tr("NCCL is given an id that did not come from ncclGetUniqueId"));
  if (invitation.host != thisHost() && invitation.doorway.endpoint().address().is_loopback())
    refuse(ncclSystemError, tr("NCCL's id is from another host, which listens only to itself; set "
                               "NCCL_SOCKET_IFNAME there"));
  return onNetwork([&] {
    asio::io_context io;
    tcp::socket root(io);
    root.connect(invitation.doorway.endpoint());
    tcp::acceptor acceptor(io, {root.local_endpoint().address(), 0});
    const Introduction own = {
        invitation.secret, Doorway::of(acceptor), thisHost(), getpid(), device, rank, count};
    const std::vector<Introduction> all = learnOfAll(root, own, deviceCount);
    const auto isHere = [&](const Introduction& it) {
      return it.host == own.host && it.process == own.process;
    };
    Links links = {rank, std::vector(count, -1), std::ranges::all_of(all, isHere)};
    const auto keep = [&](int peer, tcp::socket& socket) {
      socket.set_option(tcp::no_delay(true));
      links.sockets.at(peer) = socket.release();
    };
    for (int peer = 0; peer < rank; ++peer) {
      tcp::socket socket(io);
      socket.connect(all[peer].doorway.endpoint());
      asio::write(socket, asio::buffer(&own, sizeof own));
      keep(peer, socket);
    }
    const auto areAllLater = [&](const std::vector<Guest>& guests) {
      return std::ssize(guests) == count - rank - 1;
    };
    for (Guest& guest : receive(io, acceptor, own.secret, areAllLater))
      keep(guest.says.rank, guest.socket);
    return links;
  });
}

std::vector<Links> linkAll(int count) {
  return onNetwork([&] {
    asio::io_context io;
    std::vector<Links> all;
    for (int rank = 0; rank < count; ++rank) {
      all.push_back({rank, std::vector(count, -1), true});
      for (int peer = 0; peer < rank; ++peer) {
        asio::local::stream_protocol::socket own(io), other(io);
        asio::local::connect_pair(own, other);
        all[rank].sockets[peer] = own.release();
        all[peer].sockets[rank] = other.release();
      }
    }
    return all;
  });
}

}  // namespace lockstep::libs::nccl
